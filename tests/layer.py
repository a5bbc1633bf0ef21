"""A Plone site with the add-on, served on loopback."""

import plone.app.discussion
from plone.app.testing import PLONE_FIXTURE, FunctionalTesting, PloneSandboxLayer, applyProfile
from plone.testing.zope import WSGI_SERVER_FIXTURE

import collective.feedfiller


class Layer(PloneSandboxLayer):
    defaultBases = (PLONE_FIXTURE,)

    def setUpZope(self, app, configurationContext):
        self.loadZCML(package=plone.app.discussion)
        self.loadZCML(package=collective.feedfiller)

    def setUpPloneSite(self, portal):
        applyProfile(portal, "plone.app.contenttypes:default")
        portal.portal_workflow.setDefaultChain("simple_publication_workflow")
        applyProfile(portal, "collective.feedfiller:default")


LAYER = FunctionalTesting(bases=(Layer(), WSGI_SERVER_FIXTURE), name="collective.feedfiller")
