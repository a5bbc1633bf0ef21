"""Mail that waits to be sent. It commits with the change that caused it, or not at all."""

from collections.abc import Iterator
from typing import NamedTuple

from BTrees.LOBTree import LOBTree
from persistent import Persistent


class Mail(NamedTuple):
    """One message for one recipient."""

    sender: str
    recipient: str
    # With its headers, in ASCII.
    message: str


class Delivery(Persistent):
    """How far sending has got. Only the mailer writes this, so it conflicts with nobody."""

    # The number of the last mail that is done with.
    done = 0
    # Why the next mail could not be sent, how often that has happened, and when to try again.
    problem = ""
    tries = 0
    next_try = 0.0
    # How many of those tries the server has answered with "not now".
    deferrals = 0


class Outbox(Persistent):
    """Mails by number, in the order in which they are sent."""

    def __init__(self) -> None:
        self._mails = LOBTree()
        self.delivery = Delivery()

    def add(self, mail: Mail) -> None:
        """Queue a mail. This also drops those that have been sent."""
        number = max(self._mails.maxKey() if self._mails else 0, self.delivery.done) + 1
        self._mails[number] = tuple(mail)
        self.drop_sent()

    def waiting(self) -> Iterator[tuple[int, Mail]]:
        """Yield each mail that has not been sent, with its number."""
        rows = self._mails.items(self.delivery.done + 1)
        return ((number, Mail(*row)) for number, row in rows)

    def count(self) -> int:
        """Return how many mails have not been sent."""
        return len(self._mails.keys(self.delivery.done + 1))

    def drop_sent(self) -> None:
        """Delete the mails that have been sent."""
        for number in list(self._mails.keys(max=self.delivery.done)):
            del self._mails[number]
