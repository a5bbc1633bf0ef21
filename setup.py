from pathlib import Path

from setuptools import find_namespace_packages, setup

setup(
    name="collective.feedfiller",
    version="1.0.0.dev0",
    description="Full-text feeds for Plone: fetches each feed item's page and stores the article.",
    long_description="\n\n".join(
        Path(name).read_text("utf-8") for name in ("README.rst", "CHANGES.rst")
    ),
    long_description_content_type="text/x-rst",
    keywords="Plone feeds RSS Atom full-text extraction",
    license="GPL-2.0-or-later",
    classifiers=[
        "Development Status :: 4 - Beta",
        "Framework :: Plone",
        "Framework :: Plone :: 6.2",
        "Framework :: Plone :: Addon",
        "Operating System :: POSIX",
        "Programming Language :: Python :: 3.11",
        "Programming Language :: Python :: 3.12",
        "Programming Language :: Python :: 3.13",
    ],
    python_requires=">=3.11",
    packages=find_namespace_packages(include=["collective.feedfiller*"]),
    include_package_data=True,
    install_requires=[
        "aiohttp[speedups]>=3.13",
        "backports.zstd; python_version < '3.14'",
        "beautifulsoup4",
        "Brotli>=1.2",
        "cloudpickle",
        "cssselect",
        "idna",
        "lxml>=6",
        "nh3>=0.3",
        "markdownify",
        "numpy",
        "plone.api",
        "plone.restapi",
        "Products.CMFPlone>=6.2",
        "protego",
        "pypdf[crypto]",
        "python-dateutil",
        "regex",
        "w3lib",
        "zope.component",
    ],
    extras_require={
        "test": [
            "hypothesis",
            "playwright",
            "plone.app.discussion",
            "plone.app.testing",
            "plone.classicui",
            "psutil",
            "pytest",
            "pytest-plone",
        ],
        "training": ["lightgbm", "scikit-learn"],
        "benchmarks": ["feedparser", "psutil", "trafilatura"],
    },
    entry_points={
        "plone.autoinclude.plugin": ["target = plone"],
        "console_scripts": ["feedfiller = collective.feedfiller.cli:main"],
    },
)
