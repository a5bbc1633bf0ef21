"""The add-on's own test layer, with comments available as well."""

import plone.app.discussion
from plone.app.testing import FunctionalTesting, PloneSandboxLayer
from plone.testing.zope import WSGI_SERVER_FIXTURE

from collective.feedfiller.testing import FIXTURE


class Layer(PloneSandboxLayer):
    defaultBases = (FIXTURE,)

    def setUpZope(self, app, configurationContext):
        self.loadZCML(package=plone.app.discussion)


LAYER = FunctionalTesting(bases=(Layer(), WSGI_SERVER_FIXTURE), name="collective.feedfiller")
