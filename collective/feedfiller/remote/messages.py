"""Our values as JSON. Unlike a pickle, a message can make only values and flayers."""

import json
from dataclasses import fields, is_dataclass
from pkgutil import resolve_name
from typing import Any

from collective.feedfiller.definitions.definitions import Definition
from collective.feedfiller.errors import Refusal
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.flaying.rules.judgement import Norm
from collective.feedfiller.packing import Form, Packing
from collective.feedfiller.pipeline.results import Outcome


def dumps(value: Any) -> str:
    return json.dumps(_PACKING.packed(value))


def loads(text: str | bytes) -> Any:
    return _PACKING.unpacked(json.loads(text))


def _state(value: Any) -> dict[str, Any]:
    names = [field.name for field in fields(value)] if is_dataclass(value) else []
    return {name: getattr(value, name) for name in names}


def _record(kind: type) -> Form:
    return Form(kind, _state, lambda state: kind(**state))


def _name(value: Any) -> str:
    return f"{type(value).__module__}:{type(value).__qualname__}"


def _refusal(parts: list) -> Refusal:
    name, reason, details = parts
    refusal = _subclass(Refusal, name)(reason)
    vars(refusal).update(details)
    return refusal


def _flayer(parts: list) -> Flayer:
    name, state = parts
    try:
        return _subclass(Flayer, name)(**state)
    except TypeError:
        raise Refusal(f"A Celery worker cannot make {name}, which needs arguments.") from None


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


_PACKING = Packing(
    *map(_record, (Article, Norm, Outcome, Response, Teaser)),
    Form(Definition, list, Definition._make),
    Form(Refusal, lambda refusal: [_name(refusal), str(refusal), vars(refusal)], _refusal),
    Form(Flayer, lambda flayer: [_name(flayer), _state(flayer)], _flayer),
)
