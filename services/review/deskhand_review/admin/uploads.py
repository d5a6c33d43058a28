"""The page for uploading article files, which are read as `deskhand import` reads them.

All are stored, or none.
"""

import asyncio
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from fastapi import APIRouter, Response
from starlette.datastructures import UploadFile

from deskhand.contracts.documents import Article
from deskhand.features.accounts import AuditLog
from deskhand.features.controls.article_import import import_articles
from deskhand.features.controls.article_versions import match_versions
from deskhand.features.importer import BadFile, Options, read_documents
from deskhand.features.importer.article_files import READERS
from deskhand.features.importer.files import MEGABYTE
from deskhand.features.importer.reader import UnidentifiedFile
from deskhand.features.importer.rows import listed
from deskhand.infra.store import Database
from deskhand.shell.http_errors import MAX_REQUEST_BYTES
from deskhand_review.web.access import SignedIn
from deskhand_review.web.page import Page

MAX_MEGABYTES = MAX_REQUEST_BYTES // MEGABYTE
"""Of all the files together. The rest of a request is left for the form around them."""
MAX_FILES = 200
ENCODINGS = ("gb18030", "cp1252")


class Upload(NamedTuple):
    """What was read from the files of one request."""

    articles: dict[str, Article]
    withheld: list[str]
    unidentified: list[UnidentifiedFile]
    notes: list[str]
    problems: list[str]


def upload_routes(database: Database) -> APIRouter:
    router = APIRouter()
    reading_lock = asyncio.Lock()  # the reader of PDF files is not safe in two threads

    @router.get("/articles/upload")
    async def show_upload(page: SignedIn) -> Response:
        return _render(page)

    @router.post("/articles/upload")
    async def upload_articles(page: SignedIn) -> Response:
        form = await page.request.form()
        files = [f for f in form.getlist("files") if isinstance(f, UploadFile) and f.filename]
        if not 0 < len(files) <= MAX_FILES:
            problem = page.gettext("Choose from 1 to {count} files.", count=MAX_FILES)
            return _render(page, status=422, problems=[problem])
        chosen = {name: text.strip() for name, text in form.items() if isinstance(text, str)}
        options = _options(chosen)
        async with reading_lock:
            upload = await asyncio.to_thread(_read, files, options)
        articles, withheld, unidentified, notes, problems = upload
        if not (articles or withheld) or (problems and not options.skip_bad):
            return _render(page, status=422, problems=problems, chosen=chosen)
        try:
            matched = await match_versions(database, [*articles.values()], withheld, unidentified)
        except BadFile as error:
            problems += str(error).splitlines()
            return _render(page, status=422, problems=problems, chosen=chosen)
        stored, more_notes = await import_articles(database, matched.articles, matched.withheld)
        notes += matched.notes
        names = listed([file.filename or "" for file in files], limit=3)
        detail = f"{stored.added} added, {stored.changed} changed"
        await AuditLog(database).record(page.name, "articles.upload", names, detail)
        return _render(page, stored=stored, notes=notes + more_notes, problems=problems)

    return router


def _render(page: Page, *, status: int = 200, **outcome: object) -> Response:
    limits = {"megabytes": MAX_MEGABYTES, "max_files": MAX_FILES}
    values = {"stored": None, "notes": (), "problems": (), "chosen": {}} | limits | outcome
    return page.render("admin/upload", status=status, **values)


def _options(chosen: Mapping[str, str]) -> Options:
    return Options(
        columns={it: chosen[it] for it in ("title", "body", "internal") if chosen.get(it)},
        ignored=list(filter(str.strip, re.split("[,，]", chosen.get("ignore", "")))),
        encoding=next((name for name in ENCODINGS if name == chosen.get("encoding")), None),
        sheet=chosen.get("sheet") or None,
        skip_bad="skip_bad" in chosen,
    )


def _read(files: Sequence[UploadFile], options: Options) -> Upload:
    """Read the files, which blocks. Messages name each file as its sender did."""
    upload = Upload({}, [], [], [], [])
    for file in files:
        with TemporaryDirectory() as folder:
            name = Path((file.filename or "").replace("\\", "/")).name
            notes, problems = _add(upload, file, Path(folder, name), options)
        for lines, kept in ((notes, upload.notes), (problems, upload.problems)):
            plain = (line.replace(f"{folder}/", "") for line in lines)
            kept.extend(line if name in line else f"{name}: {line}" for line in plain)
    return upload


def _add(
    upload: Upload, file: UploadFile, path: Path, options: Options
) -> tuple[list[str], list[str]]:
    """Add one file's articles to the upload, and return its notes and problems."""
    try:
        with path.open("xb") as copy:
            shutil.copyfileobj(file.file, copy)
    except OSError, ValueError:
        return [], ["A file cannot have this name. Rename it."]
    if path.suffix.lower() in READERS:  # a page has no columns
        options = replace(options, columns={})
    try:
        reading = read_documents(path, Article, options)
    except BadFile as error:
        return [], str(error).splitlines()
    upload.withheld.extend(reading.withheld)
    upload.unidentified.extend(it for it in reading.unidentified if it.id not in upload.articles)
    clashes = [it.id for it in reading.documents if upload.articles.setdefault(it.id, it) != it]
    twice = [f"Another file has these ids, with other content: {listed(clashes)}."]
    return reading.notes, reading.skipped + (twice if clashes else [])
