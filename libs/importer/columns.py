"""Decides which column holds which field."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from deskhand.importer.column_names import EXPORTS, NAMES, NEEDED, NOT_BY_OWN_NAME, Export
from deskhand.importer.rows import BadFile, listed
from deskhand.language.terms import fold

Layout = dict[str, list[int]]
"""The positions of each field's columns. There are several where a name is repeated."""

_UNIT = re.compile(r"\s*[(（]([^()（）]*)[)）]$")


class Columns:
    """The columns of one import. It remembers those that it has been shown."""

    def __init__(self, collection: str, mapping: Mapping[str, str]) -> None:
        self._collection = collection
        self._names = NAMES[collection]
        self._mapping = mapping
        self._layouts: dict[tuple[str, ...], Layout] = {}
        if unknown := sorted(mapping.keys() - self._names.keys()):
            raise BadFile(
                f"--map: {collection} have no field {listed(unknown)}. "
                f"Their fields are {listed(list(self._names))}."
            )

    def layout(self, header: tuple[str, ...]) -> Layout:
        if header not in self._layouts:
            self._layouts[header] = self._match(header)
        return self._layouts[header]

    def count_fields(self, header: Sequence[str]) -> int:
        return len(self._match(header))

    def used(self) -> dict[str, str]:
        """The field that each column was read as."""
        return {
            header[position]: field
            for header, layout in self._layouts.items()
            for field, positions in layout.items()
            for position in positions
        }

    def renamed(self) -> list[str]:
        return [
            f"{field}={name}"
            for name, field in self.used().items()
            if _key(name).removeprefix("expect") not in (_key(field), "")
        ]

    def unused(self) -> set[str]:
        return set(self._found()) - self.used().keys()

    def require(self, path: Path) -> None:
        """Raises BadFile if no row had a column that is needed, or that the user named."""
        found, fields = self._found(), set(self.used().values())
        if not found:
            return
        listing = f"Its columns are: {listed(found)}."
        for field, name in self._mapping.items():
            if name and field not in fields:
                raise BadFile(f"{path} has no column {name!r} to read {field} from. {listing}")
        if "subject" in fields and not self.unused():
            fields.add("body")  # no other column could be the text
        missing = [group[0] for group in NEEDED[self._collection] if fields.isdisjoint(group)]
        if missing:
            hints = [export.without_body for export in _exports(found) if "body" in missing]
            options = " ".join(f"--map {field}=COLUMN" for field in missing)
            hint = "".join(hints) or f"Say which to read: {options}"
            raise BadFile(f"{path} has no column for {listed(missing)}. {listing}\n{hint}")

    def _found(self) -> list[str]:
        return list(dict.fromkeys(name for header in self._layouts for name in header if name))

    def _match(self, header: Sequence[str]) -> Layout:
        """The user's mapping comes first, and a column that it names is read as nothing else."""
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(header):
            positions.setdefault(_key(name), []).append(position)
        layout = {
            field: positions[_key(name)]
            for field, name in self._mapping.items()
            if name and _key(name) in positions
        }
        for position, name in enumerate(header):
            if unit(name):
                positions.setdefault(_key(_UNIT.sub("", name)), [position])
        taken = list(layout.values())
        special = {
            field: names for export in _exports(header) for field, names in export.names.items()
        }
        for field, names in self._names.items():
            usual = names if field in NOT_BY_OWN_NAME else f"{field}, {names}"
            matches = (
                positions[key] for key in _keys(special.get(field, usual)) if key in positions
            )
            match = next((match for match in matches if match not in taken), None)
            if match and field not in self._mapping:
                layout[field] = match
                taken.append(match)
        return layout


@lru_cache(maxsize=1024)
def unit(name: str) -> str | None:
    """What a column's name ends with in brackets, as in "Total (EUR)"."""
    return match[1] if (match := _UNIT.search(name[-40:])) else None


def _exports(header: Sequence[str]) -> list[Export]:
    keys = set(map(_key, header))
    return [export for export in EXPORTS if keys.issuperset(_keys(export.signature))]


@lru_cache(maxsize=1024)
def _keys(names: str) -> list[str]:
    return [_key(name) for name in names.split(",") if name.strip()]


def _key(name: str) -> str:
    """The same for "Customer ID", "customer_id", "customerId" and "customer.id"."""
    return re.sub(r"[\W_]+", "", fold(name[:200])) or name
