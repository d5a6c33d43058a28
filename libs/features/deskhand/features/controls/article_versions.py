"""Finds the stored article of which an imported file is a new version.

An article's id is its file's path in the imported folder, which a file that comes alone has lost.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from deskhand.contracts.documents import Article
from deskhand.features.importer.reader import UnidentifiedFile
from deskhand.features.importer.rows import BadFile, listed
from deskhand.infra.store import Database
from deskhand.infra.store.articles import Articles
from deskhand.language.terms import fold

PAGE = 500

_COPY_NUMBER = re.compile(r"\(\d+\)$")


class MatchedArticles(NamedTuple):
    """The articles that were read, each under the id of its stored version if it has one."""

    articles: list[Article]
    withheld: list[str]
    notes: list[str]


class _Stored(NamedTuple):
    id: str
    title: str
    is_public: bool


type _Index = Mapping[str, list[_Stored]]


async def match_versions(
    database: Database,
    articles: Sequence[Article],
    withheld: Sequence[str],
    files: Sequence[UnidentifiedFile],
) -> MatchedArticles:
    """Give each of `files` the id of its earlier version. Raises BadFile if that is in doubt."""
    by_name, by_title = await _index(database) if files else ({}, {})
    ids, problems, notes = dict[str, str](), list[str](), list[str]()
    taken = {*withheld, *(article.id for article in articles)}
    for file in files:
        namesakes = by_title.get(_plain(file.title), []) if file.is_alone else []
        found, doubts = _earlier_version(file, by_name.get(_name(file.id), []), namesakes)
        if found and found != file.id:
            if found not in taken:
                ids[file.id] = found
                taken.add(found)
            elif file.is_alone:
                problems.append(f"{file.path.name}: another file is a version of {found} too.")
        elif doubts:
            problems.append(
                f"{file.path.name}: cannot tell whether it is a new version of "
                f"{listed(doubts, 10)}. If so, import the whole folder or put that id in its front "
                "matter. If not, give it an id, or a name and title, of its own."
            )
        elif not found and namesakes:
            others = listed([it.id for it in namesakes], 10)
            notes.append(f"{file.path.name} is a new article, with the same title as: {others}")
    if problems:
        raise BadFile("\n".join(problems))
    if ids:
        notes.append(f"Stored as new versions of: {listed(list(ids.values()), 20)}")
    return MatchedArticles(
        [_with_id(it, ids) for it in articles], [ids.get(it, it) for it in withheld], notes
    )


async def _index(database: Database) -> tuple[_Index, _Index]:
    """Return the stored articles by file name, and by title."""
    by_name, by_title = defaultdict[str, list[_Stored]](list), defaultdict[str, list[_Stored]](list)
    after = None
    while page := await Articles(database).page(after=after, limit=PAGE):
        for article in page:
            stored = _Stored(article.id, _plain(article.title), article.is_public)
            by_name[_name(article.id)].append(stored)
            by_title[stored.title].append(stored)
        after = page[-1].id
    return by_name, by_title


def _earlier_version(
    file: UnidentifiedFile, same_name: Sequence[_Stored], same_title: Sequence[_Stored]
) -> tuple[str | None, list[str]]:
    """Return its id, or else the ids that it may have."""
    path = file.path.with_suffix("").as_posix()
    on_path = [it.id for it in same_name if path.endswith(f"/{it.id}") and it.id.endswith(file.id)]
    nearest = max(on_path, key=len, default=None)
    if not file.is_alone or (nearest and "/" in nearest):
        return nearest, []
    both = [it.id for it in same_name if it.title == _plain(file.title)]
    if len(both) == 1:
        return both[0], []
    if nearest and len(same_name) == 1:  # it has a new title
        return nearest, []
    internal = [it.id for it in same_title if not it.is_public]
    return None, both or [it.id for it in same_name] or internal


def _with_id(article: Article, ids: Mapping[str, str]) -> Article:
    return article.model_copy(update={"id": ids[article.id]}) if article.id in ids else article


def _name(article_id: str) -> str:
    """Return the file's name, without the "(1)" that a browser adds to a second download."""
    return _plain(_COPY_NUMBER.sub("", PurePosixPath(article_id).name))


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text)) or text
