"""The add-on's own test layer, with comments, caching and translations available as well."""

import plone.app.caching
import plone.app.discussion
import plone.app.multilingual
from plone.app.testing import FunctionalTesting, PloneSandboxLayer
from plone.testing.zope import WSGI_SERVER_FIXTURE

from collective.feedfiller.testing import FIXTURE


class Layer(PloneSandboxLayer):
    defaultBases = (FIXTURE,)

    def setUpZope(self, app, configurationContext):
        for package in (plone.app.caching, plone.app.discussion, plone.app.multilingual):
            self.loadZCML(package=package)


BASE = Layer()
LAYER = FunctionalTesting(bases=(BASE, WSGI_SERVER_FIXTURE), name="collective.feedfiller")
