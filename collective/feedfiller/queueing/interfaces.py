"""How other parts of the add-on give the worker something to do."""

from typing import Any

from zope.interface import Interface


class IJobKind(Interface):
    """A utility that is named after a kind of job in the queue."""

    def __call__(job: Any) -> Any:
        """The task that does the job."""


class IChore(Interface):
    """A utility for work that comes with time, and has no job in the queue."""

    def __call__() -> Any:
        """The tasks that are due in the current site. Asked about once a minute."""
