"""JSON Lines: one document per line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from pydantic import ValidationError

from deskhand.contracts.documents import Document
from deskhand.contracts.model import describe

D = TypeVar("D", bound=Document)

MAX_PROBLEMS = 20


class BadFile(Exception):
    """The file cannot be imported. The message has a line for each problem."""


class Reading(NamedTuple, Generic[D]):
    documents: list[D]
    ignored_fields: set[str]


def read_documents(path: Path, kind: type[D]) -> Reading[D]:
    """Every document in the file, or BadFile. A line that repeats another counts once."""
    found: dict[str, tuple[int, D]] = {}
    ignored: set[str] = set()
    problems: list[str] = []
    for number, line in _lines(path):
        if not found and line.lstrip().startswith("["):
            raise BadFile(f"{path} is a JSON array, not JSON Lines. Convert it with: jq -c '.[]'")
        try:
            fields = _fields(line)
            ignored |= fields.keys() - kind.model_fields.keys()
            document = kind.model_validate(fields, extra="ignore")
            first, known = found.setdefault(document.id, (number, document))
            if known != document:
                raise ValueError(f"id: {document.id!r} is also on line {first}, with other content")
        except ValueError as error:
            cause = describe(error.errors()) if isinstance(error, ValidationError) else error
            problems.append(f"{path}, line {number}: {cause}")
            if len(problems) == MAX_PROBLEMS:
                problems.append("The rest of the file was not checked.")
                break
    if problems or not found:
        raise BadFile("\n".join(problems) or f"{path} is empty.")
    return Reading([document for _, document in found.values()], ignored)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            yield from ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    except UnicodeDecodeError:
        raise BadFile(f"{path} is not UTF-8 text. Save it as UTF-8, in JSON Lines.") from None
    except OSError as error:
        raise BadFile(f"Cannot read {path}: {error.strerror}.") from None


def _fields(line: str) -> dict[str, object]:
    """The line's object, with names such as "Customer ID" and "customerId" spelled our way."""
    hint = "JSON Lines has one whole {...} object on each line"
    try:
        value = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg}, column {error.colno}). {hint}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError(f"not an object. {hint}")
    fields = {_snake_case(name): content for name, content in value.items()}
    if len(fields) < len(value):
        raise ValueError("two field names differ only in case or spacing")
    return fields


def _snake_case(name: str) -> str:
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()
