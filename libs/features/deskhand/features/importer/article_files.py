"""Reads articles that are files of their own: Markdown, text, HTML, Word and PDF."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from deskhand.features.importer.audience import is_about_access, restricts
from deskhand.features.importer.audience_marks import find_mark
from deskhand.features.importer.files import open_bytes, open_text
from deskhand.features.importer.front_matter import split_front_matter
from deskhand.features.importer.html import main_content
from deskhand.features.importer.rows import BadFile, Options, Row, SourceFile, listed
from deskhand.language.articles.components import as_markdown, without_comments
from deskhand.language.articles.line_unwrapping import unwrapped

MAX_MEGABYTES = 10
MAX_WORD_MEGABYTES = 30
MAX_PDF_MEGABYTES = 100
MAX_PDF_PAGES = 1000

Fields = dict[str, object]

_SOURCE = "\0source"
"""Among a reader's fields: the text in which to look for marks, if it is more than the body."""
_WORD_MARGIN = re.compile(r"word/(?:header|footer)\d*\.xml")
_TOP_HEADING = re.compile(r"\s*+(?:#[ \t]+(.+)|(.+)\n=+[ \t]*$)", re.MULTILINE)
_TITLE_LINE = re.compile(r"\s*+(.{0,79}[^\s.,;:。，；：])[ \t]*\n\s*\S")
_WORD_STYLES = "p[style-name='Title'] => h1.title:fresh"
_AS_BROWSERS_READ = {"iso-8859-1": "cp1252", "gb2312": "gb18030"}


def article_file_rows(path: Path, options: Options, notes: list[str]) -> Iterator[Row]:
    """Yield a row for the file, or for each under the folder.

    Its id is its path there, less the type.
    """
    root, files = (path, _article_files(path, notes)) if path.is_dir() else (path.parent, [path])
    for file in files:
        try:
            fields = READERS[file.suffix.lower()](file, options, notes)
        except BadFile as error:
            yield Row("", fault=str(error))
            continue
        except (ValueError, RecursionError) as error:
            yield Row(str(file), fault=str(error))
            continue
        name = unicodedata.normalize("NFC", file.relative_to(root).with_suffix("").as_posix())
        defaults: Fields = {"id": name, "title": re.sub(r"[-_]+", " ", file.stem)}
        mark = find_mark(str(fields.pop(_SOURCE, fields.get("body", ""))))
        absolute = Path(unicodedata.normalize("NFC", str(file.resolve())))
        source = SourceFile(absolute, name, file == path, bool(fields.get("id")), mark)
        fields = defaults | {key: value for key, value in fields.items() if value not in (None, "")}
        fields.setdefault("body", "")
        yield Row(str(file), tuple(fields), list(fields.values()), file=source)


def _article_files(root: Path, notes: list[str]) -> list[Path]:
    """Return the article files.

    Hidden files and folders, and Word's lock files, are passed over without a note.
    """

    def refuse(error: OSError) -> None:
        raise BadFile(f"Cannot read {error.filename}: {error.strerror}.")

    pages, others = list[Path](), list[Path]()
    for folder, folders, files in os.walk(root, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        others += [path for name in folders if (path := Path(folder, name)).is_symlink()]
        for path in (Path(folder, name) for name in files if not name.startswith((".", "~$"))):
            (pages if path.suffix.lower() in READERS else others).append(path)
    if others:
        kinds = sorted({path.suffix.lower() or path.name for path in others})
        notes.append(f"Not read, as they are not articles: {len(others):,} of {listed(kinds)}.")
    return sorted(pages)


def _markdown(path: Path, options: Options, notes: list[str]) -> Fields:
    with open_text(path, options.encoding, megabytes=MAX_MEGABYTES) as file:
        front, text = split_front_matter(file.read())
    tidy_markdown = _from_mdx if path.suffix.lower() == ".mdx" else without_comments
    return _titled(tidy_markdown(text)) | front | {_SOURCE: _titled(text)["body"]}


def _from_mdx(text: str) -> str:
    return as_markdown(text, is_mdx=True)


def _text(path: Path, options: Options, notes: list[str]) -> Fields:
    with open_text(path, options.encoding, megabytes=MAX_MEGABYTES) as file:
        front, text = _front_matter_if_any(file.read())
    return _plain(unwrapped(text)) | front


def _front_matter_if_any(text: str) -> tuple[Fields, str]:
    """Split off the front matter of a file that is not Markdown.

    What stands between two rules is text unless it has a field of ours.
    """
    with suppress(ValueError):
        front, rest = split_front_matter(text)
        if "title" in front or any(
            is_about_access(name) or restricts(front[name]) for name in front
        ):
            return front, rest
    return {}, text


def _html(path: Path, options: Options, notes: list[str]) -> Fields:
    from bs4.dammit import EncodingDetector

    with open_bytes(path, megabytes=MAX_MEGABYTES) as start:
        declared = EncodingDetector.find_declared_encoding(start.read(2048), is_html=True)
    encoding = options.encoding or _AS_BROWSERS_READ.get(declared or "", declared)
    with open_text(path, encoding, megabytes=MAX_MEGABYTES) as file:
        front, text = _front_matter_if_any(file.read())
    content = main_content(text, pictures=True)
    # Most meta elements instruct browsers, and are no fields of the article.
    meta = {
        f"meta {name}": value
        for name, value in content.meta.items()
        if is_about_access(name) or restricts(value)
    }
    page: Fields = {"title": content.title, "url": content.url, _SOURCE: f"<p></p>{text}<p></p>"}
    return page | _titled(content.markdown) | meta | front


def _word(path: Path, options: Options, notes: list[str]) -> Fields:
    import mammoth

    picture = mammoth.images.img_element(lambda _: {"src": ""})  # its description, not its bytes
    with open_bytes(path, megabytes=MAX_WORD_MEGABYTES) as file:
        try:
            html = mammoth.convert_to_html(file, style_map=_WORD_STYLES, convert_image=picture)
            margins = _headers_and_footers(file)
        except Exception as error:  # it lets through whatever its zip and XML readers raise
            raise BadFile(f"{path} is damaged, locked or not a Word document ({error}).") from None
    markdown = main_content(html.value, pictures=True).markdown
    opens_with_a_chapter = html.value.startswith("<h1>") and html.value.count("<h1>") > 1
    fields: Fields = {"body": markdown} if opens_with_a_chapter else _plain(markdown)
    return fields | {_SOURCE: f"{fields['body']}\n\n{margins}"}


def _headers_and_footers(file: BinaryIO) -> str:
    """Return their text, which the conversion of a Word document leaves out."""
    with zipfile.ZipFile(file) as archive:
        xml = b"".join(map(archive.read, filter(_WORD_MARGIN.fullmatch, archive.namelist())))
    return re.sub(r"<[^<>]*>", "", re.sub("</w:p>|<w:tab/>", "\n", xml.decode(errors="replace")))


def _pdf(path: Path, options: Options, notes: list[str]) -> Fields:
    from pypdfium2 import PdfDocument, PdfiumError

    with open_bytes(path, megabytes=MAX_PDF_MEGABYTES) as file:
        try:
            with PdfDocument(file) as document:
                if len(document) > MAX_PDF_PAGES:
                    raise BadFile(f"{path} has more than {MAX_PDF_PAGES:,} pages. Split it.")
                texts = [page.get_textpage().get_text_range().strip() for page in document]
        except PdfiumError as error:
            raise BadFile(f"{path} is damaged, locked or not a PDF: {error}") from None
    if not any(texts):
        raise BadFile(f"{path} has no text. If it is a scan, run it through OCR first.")
    if blank := [str(number) for number, text in enumerate(texts, 1) if not text]:
        notes.append(f"{path} has no text on page {listed(blank)}. Scanned pages need OCR.")
    # PDFium marks a hyphen at the end of a line with U+FFFE.
    return _plain(unwrapped("\n".join(texts).replace("\r\n", "\n").replace("\ufffe", "")))


def _titled(markdown: str) -> Fields:
    """Return the title and body.

    A top-level heading at the very start is the title, and no part of the body.
    """
    if match := _TOP_HEADING.match(markdown):
        return {"title": (match[1] or match[2]).strip(" \t*"), "body": markdown[match.end() :]}
    return {"body": markdown}


def _plain(text: str) -> Fields:
    """Return the title and body of plain text.

    Without a heading, a short first line that is not a sentence serves as the title.
    """
    first_line = _TITLE_LINE.match(text)
    return {"title": first_line and first_line[1].strip("#* ")} | _titled(text)


READERS: dict[str, Callable[[Path, Options, list[str]], Fields]] = {
    ".md": _markdown,
    ".markdown": _markdown,
    ".mdx": _markdown,
    ".txt": _text,
    ".html": _html,
    ".htm": _html,
    ".docx": _word,
    ".pdf": _pdf,
}
