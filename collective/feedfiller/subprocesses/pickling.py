"""Packing a job for another process, with the code that it could not import."""

import sys
from functools import cache
from io import BytesIO
from itertools import accumulate
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle


def pack(job: object) -> bytes:
    """Return `job` pickled. Raises PicklingError or TypeError if it cannot be."""
    _Pickler(packed := BytesIO()).dump(job)
    return packed.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType) and (module := sys.modules.get(value.__module__)):
            _include_if_needed(module)
        return super().reducer_override(value)


@cache
def _include_if_needed(module: ModuleType) -> None:
    """cloudpickle takes any loaded module for importable, even one loaded from a file's path."""
    if not (spec := getattr(module, "__spec__", None)) or not spec.has_location:
        return
    path = None
    for name in accumulate(spec.name.split("."), "{}.{}".format):
        found = next(filter(None, (finder.find_spec(name, path) for finder in sys.meta_path)), None)
        if found is None:
            cloudpickle.register_pickle_by_value(module)
            return
        path = list(found.submodule_search_locations or ())
