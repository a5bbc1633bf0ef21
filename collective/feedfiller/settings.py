"""What managers set for the whole site."""

from plone import api
from zope import schema
from zope.interface import Interface

from collective.feedfiller.i18n import _

PREFIX = "collective.feedfiller"


class ISettings(Interface):
    automatic_flayer = schema.Bool(
        title=_("Find articles automatically"),
        description=_("Without this, a page that has no flayer of its own is stored whole."),
        default=True,
        required=False,
    )


def setting(name: str) -> object:
    return api.portal.get_registry_record(f"{PREFIX}.{name}", default=ISettings[name].default)
