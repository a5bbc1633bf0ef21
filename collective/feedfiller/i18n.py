"""The factory for messages that are translated."""

from zope.i18nmessageid import MessageFactory

_ = MessageFactory("collective.feedfiller")
