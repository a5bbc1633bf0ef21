"""Texts that say what went wrong, in a form that can be translated after they are stored.

The engine knows no reader and imports no Zope, so it cannot make Zope's messages. It makes a
`Reason`, and `i18n.translated` puts that in the reader's language when it is shown.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any, Self


class Reason(str):
    """An English text that remembers its code, and the values that were put in its `template`.

        Reason("host_unknown", "The host name ${host} was not found.", host=host)

    The code is the text's id in the message catalogues. A value is a number, a text or another
    Reason. An f-string would keep only the English, so put reasons together with `joined`.
    """

    code: str
    template: str
    values: dict[str, str | float]

    def __new__(cls, code: str, template: str, /, **given: object) -> Self:
        values = {
            name: value if isinstance(value, int | float) else str(value)
            for name, value in given.items()
        }
        self = super().__new__(cls, fill_in(template, values, _in_english))
        self.code, self.template, self.values = code, template, values
        return self

    def __str__(self) -> Self:
        # So `str(error)` of an exception that was raised with a Reason is that Reason.
        return self

    def __reduce__(self) -> tuple:
        return from_parts, (self.parts(),)

    def having(self, **values: object) -> "Reason":
        """Return the same reason with these values."""
        return Reason(self.code, self.template, **self.values | values)

    def parts(self) -> list[Any]:
        """Return what `from_parts` makes this Reason from."""
        return [self.code, self.template, self.values]


def from_parts(parts: list[Any]) -> Reason:
    """Undo `Reason.parts`. Databases name this function, so it must not move."""
    code, template, values = parts
    return Reason(code, template, **values)


def fill_in(template: str, values: dict[str, Any], write: Callable[[Any], str]) -> str:
    """Return `template` with each ${name} replaced by that value, as `write` gives it."""
    if not values:
        return template
    return re.sub(r"\$\{(\w+)\}", lambda place: write(values.get(place[1], place[0])), template)


def joined(texts: Iterable[object], separator: str = " ") -> str:
    """Like `separator.join`, but it leaves out empty texts, and reasons stay translatable."""
    parts = [str(text) for text in texts if text]
    if len(parts) == 1:
        return parts[0]
    if not any(isinstance(part, Reason) for part in parts):
        return separator.join(parts)
    values = {f"part{number}": part for number, part in enumerate(parts)}
    return Reason("", separator.join(f"${{{name}}}" for name in values), **values)


def located(place: object, cause: object) -> str:
    """Return "place: cause". The cause is a text, or an exception."""
    return joined([place, cause], ": ")


def in_line(number: int) -> Reason:
    """Return how a line of a file or a field is named."""
    return Reason("line", "Line ${number}", number=str(number))


def rewritten(text: str, change: Callable[[str], str]) -> str:
    """Return `change(text)`. Of a Reason, only the texts among its values are changed."""
    if not isinstance(text, Reason):
        return change(text)
    values = {
        name: rewritten(value, change) if isinstance(value, str) else value
        for name, value in text.values.items()
    }
    return text.having(**values)


def code_of(text: object) -> str | None:
    """Return a Reason's code, or the first code in what was joined. A plain text has none."""
    if not isinstance(text, Reason):
        return None
    return text.code or next(filter(None, map(code_of, text.values.values())), None)


def _in_english(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,}" if isinstance(value, int) else f"{value:,g}"
