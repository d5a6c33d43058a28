"""Lists the settings, from the fields of `Settings` and their docstrings."""

import json
from collections.abc import Iterator
from enum import Enum
from typing import Any, Literal, NamedTuple, TypeAliasType, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from deskhand.infra.settings import Settings

BOUNDS = {"ge": "≥", "gt": "above", "le": "≤", "lt": "below"}


class Setting(NamedTuple):
    name: str
    default: str
    meaning: str
    allowed: str


class Section(NamedTuple):
    """One TOML table. `like` names an earlier section that has the same settings."""

    path: str
    about: str
    settings: list[Setting]
    like: str | None = None


def sections() -> list[Section]:
    """Return the top-level settings, and then each table."""
    return list(_sections("", "", [Settings], seen={}))


def _sections(
    path: str, about: str, models: list[type[BaseModel]], seen: dict[type[BaseModel], str]
) -> Iterator[Section]:
    if (first := seen.setdefault(models[0], path)) != path:
        yield Section(path, about, [], like=first)
        return
    fields: dict[str, FieldInfo] = {}
    for model in models:
        fields |= {name: field for name, field in model.model_fields.items() if name not in fields}
    tables = {name: found for name, field in fields.items() if (found := _models(field))}
    values = [_setting(name, field) for name, field in fields.items() if name not in tables]
    if not path:  # the top level is long, and its order in the code means nothing
        values.sort()
    yield Section(path, about, values)
    for name in sorted(tables):
        field = fields[name]
        inner = f"{path}.{name}".lstrip(".") + (
            ".NAME" if get_origin(field.annotation) is dict else ""
        )
        yield from _sections(inner, field.description or "", tables[name], seen)


def _setting(name: str, field: FieldInfo) -> Setting:
    return Setting(name, _default(field), field.description or "", _allowed(field))


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    value = to_jsonable_python(sorted(default) if isinstance(default, frozenset) else default)
    return "none" if value in (None, [], {}) else f"`{json.dumps(value, ensure_ascii=False)}`"


def _allowed(field: FieldInfo) -> str:
    """Return the choices, or the bounds of a number."""
    choices: list[str] = []
    constraints = list(field.metadata)
    for part in _parts(field.annotation):
        if get_origin(part) is Literal:
            choices += get_args(part)
        elif isinstance(part, type) and issubclass(part, Enum):
            choices += [member.value for member in part]
        elif isinstance(part, FieldInfo):
            constraints += part.metadata
    bounds = [
        f"{sign}\N{NO-BREAK SPACE}{getattr(constraint, key):,}"
        for constraint in constraints
        for key, sign in BOUNDS.items()
        if hasattr(constraint, key)
    ]
    return ", ".join([f"`{choice}`" for choice in choices] or bounds)


def _models(field: FieldInfo) -> list[type[BaseModel]]:
    parts = _parts(field.annotation)
    return [part for part in parts if isinstance(part, type) and issubclass(part, BaseModel)]


def _parts(annotation: Any) -> Iterator[Any]:
    """Yield the annotation and everything nested in it."""
    yield annotation
    inner = (
        [annotation.__value__] if isinstance(annotation, TypeAliasType) else get_args(annotation)
    )
    for part in inner:
        yield from _parts(part)
