"""Test layers with a Plone site that has the add-on installed."""

from typing import Any

from plone.app.testing import (
    PLONE_FIXTURE,
    FunctionalTesting,
    IntegrationTesting,
    PloneSandboxLayer,
    applyProfile,
)
from plone.testing.zope import WSGI_SERVER_FIXTURE

import collective.feedfiller


class FeedfillerLayer(PloneSandboxLayer):
    """Loads and installs the add-on."""

    defaultBases = (PLONE_FIXTURE,)

    def setUpZope(self, app: Any, configurationContext: Any) -> None:
        self.loadZCML(package=collective.feedfiller)

    def setUpPloneSite(self, portal: Any) -> None:
        applyProfile(portal, "plone.app.contenttypes:default")
        portal.portal_workflow.setDefaultChain("simple_publication_workflow")
        applyProfile(portal, "collective.feedfiller:default")


# The base for a layer of your own.
FIXTURE = FeedfillerLayer()
INTEGRATION_TESTING = IntegrationTesting(bases=(FIXTURE,), name="collective.feedfiller:Integration")
# It may commit, and the site is served on loopback.
FUNCTIONAL_TESTING = FunctionalTesting(
    bases=(FIXTURE, WSGI_SERVER_FIXTURE), name="collective.feedfiller:Functional"
)
