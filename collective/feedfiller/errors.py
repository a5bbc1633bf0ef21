"""Why a page or a feed could not be had, in words that a manager understands."""

from enum import StrEnum


class Status(StrEnum):
    PENDING = "pending"
    FILLED = "filled"
    FAILED = "failed"
    BLOCKED = "blocked"
    SKIPPED = "skipped"


class Refusal(Exception):
    """Its text is shown to people and logged, so it never holds a full address."""

    status = Status.FAILED


class PassingFault(Refusal):
    """Worth another try, no sooner than `wait` seconds from now."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


class Blocked(Refusal):
    """A wall, robots.txt or the address guard stands in the way."""

    status = Status.BLOCKED


class Skipped(Refusal):
    """There is no article to get."""

    status = Status.SKIPPED
