"""Opens files, within limits of size."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from deskhand.features.importer.rows import BadFile

MEGABYTE = 1_000_000


@contextmanager
def open_bytes(path: Path, *, megabytes: int) -> Iterator[io.BufferedReader]:
    """Open a file. Raises BadFile for a larger one, or a zip archive whose XML unpacks to more."""
    try:
        if max(path.stat().st_size, _unpacked_size(path)) > megabytes * MEGABYTE:
            raise BadFile(f"{path} holds more than the limit of {megabytes} MB. Split it.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise BadFile(f"Cannot read {path}: {error.strerror or error}.") from None
    except zipfile.BadZipFile as error:
        raise BadFile(f"{path} is damaged: {error}.") from None


@contextmanager
def open_text(path: Path, encoding: str | None, *, megabytes: int) -> Iterator[TextIO]:
    """Open a file as UTF-8, unless `encoding` or a byte-order mark says otherwise.

    Line ends are read as line feeds.
    """
    with open_bytes(path, megabytes=megabytes) as file:
        encoding = encoding or json.detect_encoding(file.peek(4)[:4])
        try:
            text = io.TextIOWrapper(file, encoding)
        except LookupError:
            raise BadFile(f"{path}: there is no encoding called {encoding!r}.") from None
        try:
            with text:
                yield text
        except UnicodeError:
            raise BadFile(
                f"{path} is not {encoding.upper().removesuffix('-SIG')} text. Name its encoding: "
                "--encoding gb18030 (Chinese Windows) or --encoding cp1252 (Western Windows)."
            ) from None


def _unpacked_size(path: Path) -> int:
    if not path.is_file() or not zipfile.is_zipfile(path):
        return 0
    with zipfile.ZipFile(path) as archive:
        return sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename)
