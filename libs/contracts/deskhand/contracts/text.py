"""Text as it comes from outside: made safe to store, trimmed and limited in length."""

import re
from typing import Annotated

from pydantic import BeforeValidator, StringConstraints

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def clean(value: object) -> object:
    """Drop what a database cannot hold (NUL, lone surrogates) and the blanks at both ends."""
    return _UNSTORABLE.sub("", value).strip() if isinstance(value, str) else value


def _optional(value: object) -> object:
    return None if (cleaned := clean(value)) == "" else cleaned


def _blank_if_null(value: object) -> object:
    return "" if value is None else clean(value)


_Label = Annotated[str, StringConstraints(min_length=1, max_length=255)]
_Line = Annotated[str, StringConstraints(min_length=1, max_length=2_000)]
_Body = Annotated[str, StringConstraints(min_length=1, max_length=300_000)]
_AnyBody = Annotated[str, StringConstraints(max_length=300_000)]
_Page = Annotated[str, StringConstraints(min_length=1, max_length=1_000_000)]

Label = Annotated[_Label, BeforeValidator(clean)]
Line = Annotated[_Line, BeforeValidator(clean)]
Body = Annotated[_Body, BeforeValidator(clean)]
Page = Annotated[_Page, BeforeValidator(clean)]

BodyOrBlank = Annotated[
    _AnyBody,
    BeforeValidator(_blank_if_null, json_schema_input_type=_AnyBody | None),
]

OptionalLabel = Annotated[_Label | None, BeforeValidator(_optional)]
OptionalLine = Annotated[_Line | None, BeforeValidator(_optional)]
OptionalBody = Annotated[_Body | None, BeforeValidator(_optional)]
