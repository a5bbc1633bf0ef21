"""Programs get a reason in English, whatever the language of their request."""

from plone.restapi.interfaces import IJsonCompatible
from zope.component import adapter
from zope.interface import implementer

from collective.feedfiller.reasons import Reason


@adapter(Reason)
@implementer(IJsonCompatible)
def as_json(reason: Reason) -> str:
    """Return the reason as a plain text. plone.restapi refuses any subclass of str."""
    return str.__str__(reason)
