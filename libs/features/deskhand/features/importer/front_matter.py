"""Reads the fields of an article that stand in YAML or TOML before its text."""

import re
import tomllib

from deskhand.features.importer.json_rows import flatten

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^\1[ \t]*$", re.DOTALL | re.MULTILINE)
_OURS = ("id", "title", "body", "url", "intents")
_MAX_ALIASES = 20
"""Each can double the size of what is read."""
_EMPTY: tuple[object, ...] = ("", "~", "null", [])


def split_front_matter(text: str) -> tuple[dict[str, object], str]:
    """Return the fields, nested ones under dotted names, and the text after them.

    Raises ValueError if the front matter is not valid.
    """
    import yaml

    if not (match := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        tokens = yaml.scan(match[2]) if match[1] == "---" and "*" in match[2] else ()
        if sum(isinstance(token, yaml.AliasToken) for token in tokens) > _MAX_ALIASES:
            raise ValueError(f"the front matter has more than {_MAX_ALIASES} aliases")
        # The base loader leaves every value a string, so that an id such as 007 survives.
        front = (
            yaml.load(match[2], yaml.BaseLoader) if match[1] == "---" else tomllib.loads(match[2])
        )
    except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"the front matter is not valid: {' '.join(str(error).split())}") from None
    if not isinstance(front, dict | None):
        return {}, text
    fields: dict[str, object] = {}
    for name, value in flatten(front or {}):
        key = name.casefold() if name.casefold() in _OURS else name
        if value not in _EMPTY:
            fields[key] = value
        elif (
            key in ("url", "intents") and value != ""
        ):  # a blank states nothing, like an empty cell
            fields[key] = "none"
    fields.pop("body", None)
    return fields, text[match.end() :]
