"""How each fill status is shown."""

from typing import NamedTuple

from collective.feedfiller.errors import Status
from collective.feedfiller.i18n import _, plural


class Label(NamedTuple):
    """A status as people see it: its text, and the name of a Bootstrap colour."""

    text: str
    colour: str

    @property
    def classes(self) -> str:
        return f"bg-{self.colour}-subtle text-{self.colour}-emphasis"


STATUS_LABELS = {
    Status.PENDING: Label(_("Pending"), "info"),
    Status.FILLED: Label(_("Filled"), "success"),
    Status.FAILED: Label(_("Failed"), "danger"),
    Status.BLOCKED: Label(_("Blocked"), "warning"),
    Status.SKIPPED: Label(_("Skipped"), "secondary"),
}


def more_sources(count: int) -> str:
    """Return the message for a story that has so many further copies."""
    return plural("and ${count} more source", "and ${count} more sources", count)
