"""The format of a backup: JSON Lines in gzip, whose checksum and length show any damage.

    {"deskhand_backup": 1, "revision": …}       the header
    {"table": "tickets", "columns": ["id", …]}  a section for each table
    ["0199…", 3, …]                             and a line for each of its rows
    {"rows": 1234}                              the end

Times are ISO 8601 in UTC and bytes are base64, whichever database they came from.
"""

import gzip
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, BinaryIO, NamedTuple

from pydantic import AwareDatetime, BaseModel
from pydantic_core import from_json, to_json
from sqlalchemy import Column, Connection, DateTime, LargeBinary, MetaData, Table

from deskhand.infra.settings import SetupError
from deskhand.infra.store.migrations import REVISIONS
from deskhand.infra.store.tables import metadata

FORMAT = 1
COMPRESSION = 3
CHUNK_BYTES = 1 << 20


class BackupHeader(BaseModel):
    """The first line of a backup."""

    deskhand_backup: int = FORMAT
    revision: str
    """The revision of the database's schema."""
    version: str
    """The version of the program that took it."""
    taken_at: AwareDatetime


class BackupSection(BaseModel):
    """The line that begins a table's rows."""

    table: str
    columns: Sequence[str]


class BackupBatch(NamedTuple):
    section: BackupSection
    rows: list[list[Any]]


def tables_in(connection: Connection) -> list[Table]:
    """Return deskhand's tables, with the columns that they have at this database's revision."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name in metadata.tables)
    return found.sorted_tables


def encode_value(value: object) -> object:
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).isoformat()
    return b64encode(value).decode() if isinstance(value, bytes) else value


def decode_value(value: Any, column: Column[Any]) -> object:
    if value is not None and isinstance(column.type, DateTime):
        return datetime.fromisoformat(value).astimezone(UTC)
    return b64decode(value) if value is not None and isinstance(column.type, LargeBinary) else value


@contextmanager
def open_writer(path: Path) -> Iterator[Callable[[object], object]]:
    """Yield a function that adds a line. The file appears whole, for its owner's eyes only."""
    if path.exists():
        raise SetupError(f"{path} exists. A backup never replaces a file: choose another name.")
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
            try:
                with gzip.GzipFile("", "wb", COMPRESSION, file) as packed:
                    yield lambda line: packed.write(to_json(line) + b"\n")
                file.flush()
                os.fsync(file.fileno())
                Path(file.name).rename(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def verify_backup(path: Path) -> BackupHeader:
    """Read the whole file, and return its header.

    Raises SetupError unless this version can restore it.
    """
    with _open_reader(path) as packed:
        header = _read_header(path, packed)
        while packed.read(CHUNK_BYTES):
            pass
    return header


def read_batches(path: Path) -> Iterator[BackupBatch]:
    """Yield the rows in batches of about `CHUNK_BYTES`.

    Raises SetupError, at the end, if a row is missing.
    """
    with _open_reader(path) as packed:
        _read_header(path, packed)
        batch, size, count = BackupBatch(BackupSection(table="", columns=()), []), 0, 0
        for line in packed:
            value = from_json(line)
            is_row = isinstance(value, list)
            if batch.rows and (size > CHUNK_BYTES or not is_row):
                yield batch
                batch, size = BackupBatch(batch.section, []), 0
            if is_row:
                batch.rows.append(value)
                size, count = size + len(line), count + 1
            elif value == {"rows": count}:
                return
            else:
                batch = BackupBatch(BackupSection.model_validate(value), [])
        raise EOFError


@contextmanager
def _open_reader(path: Path) -> Iterator[gzip.GzipFile]:
    try:
        with path.open("rb") as file:
            _expect_gzip(path, file)
            with gzip.GzipFile(fileobj=file) as packed:
                yield packed
    except EOFError:
        raise SetupError(f"{path} is cut short. Copy it again, or use another backup.") from None
    except gzip.BadGzipFile, zlib.error, ValueError:
        raise SetupError(f"{path} is damaged. Copy it again, or use another backup.") from None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None


def _expect_gzip(path: Path, file: BinaryIO) -> None:
    if file.read(2) != b"\x1f\x8b":
        raise SetupError(f"{path} is not a Deskhand backup.")
    file.seek(0)


def _read_header(path: Path, packed: gzip.GzipFile) -> BackupHeader:
    line = packed.readline(CHUNK_BYTES)
    if not line.startswith(b'{"deskhand_backup":'):
        raise SetupError(f"{path} is not a Deskhand backup.")
    if (found := from_json(line)["deskhand_backup"]) != FORMAT:
        raise SetupError(
            f"{path} has format {found}, and this Deskhand reads format {FORMAT}. Upgrade Deskhand."
        )
    header = BackupHeader.model_validate_json(line)
    if header.revision not in REVISIONS:
        raise SetupError(
            f"{path} has schema {header.revision}, and this Deskhand knows up to {REVISIONS[-1]}. "
            f"Upgrade Deskhand to {header.version} or later."
        )
    return header
