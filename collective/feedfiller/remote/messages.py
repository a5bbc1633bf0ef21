"""Our values as JSON. Unlike a pickle, a message can make only values and flayers."""

import json
from base64 import b64decode, b64encode
from dataclasses import fields, is_dataclass
from datetime import datetime
from pkgutil import resolve_name
from typing import Any

from collective.feedfiller.errors import Refusal
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.flaying.rules.judgement import Norm
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.sharing.definitions import Definition

_VALUES = {kind.__name__: kind for kind in (Article, Definition, Norm, Outcome, Response, Teaser)}
_REFUSALS = "collective.feedfiller.errors"


def dumps(value: Any) -> str:
    return json.dumps(_packed(value))


def loads(text: str | bytes) -> Any:
    return _unpacked(json.loads(text))


def _packed(value: Any) -> Any:
    """Whatever is no plain JSON value becomes a list that starts with its kind."""
    match value:
        case None | str() | int() | float():
            return value
        case bytes():
            return ["bytes", b64encode(value).decode()]
        case datetime():
            return ["datetime", value.isoformat()]
        case Definition():
            return ["Definition", _packed(value._asdict())]
        case list() | tuple():
            return [type(value).__name__, *map(_packed, value)]
        case dict():
            return {key: _packed(one) for key, one in value.items()}
        case Refusal():
            kind = next(kind for kind in type(value).__mro__ if kind.__module__ == _REFUSALS)
            return ["refusal", kind.__name__, str(value), vars(value)]
        case Flayer():
            return ["flayer", f"{type(value).__module__}:{type(value).__qualname__}", _state(value)]
    return [type(value).__name__, _state(value)]


def _state(value: Any) -> dict[str, Any]:
    names = [field.name for field in fields(value)] if is_dataclass(value) else []
    return {name: _packed(getattr(value, name)) for name in names}


def _unpacked(value: Any) -> Any:
    match value:
        case dict():
            return {key: _unpacked(one) for key, one in value.items()}
        case ["bytes", text]:
            return b64decode(text)
        case ["datetime", text]:
            return datetime.fromisoformat(text)
        case ["list", *members]:
            return list(map(_unpacked, members))
        case ["tuple", *members]:
            return tuple(map(_unpacked, members))
        case ["refusal", name, reason, state]:
            refusal = _subclass(Refusal, f"{_REFUSALS}:{name}")(reason)
            vars(refusal).update(state)
            return refusal
        case ["flayer", name, state]:
            return _subclass(Flayer, name)(**_unpacked(state))
        case [name, state]:
            return _VALUES[name](**_unpacked(state))
    return value


def _subclass(base: type, name: str) -> Any:
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        raise Refusal(
            f"The Celery worker cannot import {name}. Install its package there."
        ) from None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise Refusal(f"{name} is no {base.__name__}.")
    return found
