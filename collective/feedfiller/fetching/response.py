"""What a server sent."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Response:
    # After redirects, and with no password in it.
    url: str
    status: int
    headers: tuple[tuple[str, str], ...]
    # The exact bytes, after unzipping.
    content: bytes
    fetched: datetime
    # Where the address has moved for good, if it has.
    moved_to: str = ""

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name.lower()), "")
