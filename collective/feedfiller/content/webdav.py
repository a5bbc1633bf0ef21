"""A folder as WebDAV gives it, which Dexterity would do with every field for every reader."""

from email.message import Message

from plone.dexterity.filerepresentation import DefaultReadFile
from zope.component import adapter

from collective.feedfiller.interfaces import IFeedsContainer


@adapter(IFeedsContainer)
class FolderWithoutFeeds(DefaultReadFile):
    """Leaves out the feeds, whose addresses may hold passwords."""

    def _getMessage(self) -> Message:
        message = super()._getMessage()
        del message["feeds"]
        return message
