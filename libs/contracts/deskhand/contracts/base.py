"""The base class of every contract, and the formatting of validation errors."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

NAME_PATTERN = r"^[a-z][a-z0-9_-]{0,63}$"

Confidence = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(pattern=NAME_PATTERN)]
Identifier = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


class Contract(BaseModel):
    """An immutable model that refuses fields that it does not know."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        ser_json_bytes="base64",
        val_json_bytes="base64",
        use_attribute_docstrings=True,
    )


def describe_errors(errors: Iterable[Mapping[str, Any]]) -> str:
    """Name each field that pydantic refused, and why, without repeating its value."""
    return "; ".join(
        ": ".join(filter(None, (".".join(map(str, error["loc"])), error["msg"])))
        for error in errors
    ).replace("Value error, ", "")
