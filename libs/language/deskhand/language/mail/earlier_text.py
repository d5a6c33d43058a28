"""Recognises what was said earlier in a conversation when a mail quotes it."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from deskhand.language.sentences import sentences

LONGEST_MESSAGE = 20_000
DISTINCTIVE_BYTES = 20
"""A shorter line, such as "No", may be part of an earlier message by chance."""

_BREAK = re.compile(r"<(?:br|/?p|/?div|/li|/tr)\b[^<>]*>", re.I)
_TAG = re.compile(r"<[^<>@]*>")


class EarlierText:
    """Earlier messages, compared by letters and digits, because mail programs format anew."""

    def __init__(self, messages: Iterable[str] = ()) -> None:
        self._messages = [message[:LONGEST_MESSAGE] for message in messages]

    def has(self, line: str) -> bool:
        """Return whether this line is a whole earlier one, or a distinctive part of one."""
        letters = _letters(line)
        distinctive = len(letters.encode()) >= DISTINCTIVE_BYTES
        return letters in self._lines or (distinctive and letters in self._text)

    def new_among(self, lines: Sequence[str]) -> list[str]:
        """Return the lines that nobody has said. A short one may be the end of a wrapped one."""
        return [line for place, line in enumerate(lines) if not self._knows(lines, place)]

    def _knows(self, lines: Sequence[str], place: int) -> bool:
        line = lines[place]
        if not _letters(line) or self.has(line):
            return True
        pairs = (lines[max(0, place - 1) : place + 1], lines[place : place + 2])
        return any(self.has("".join(pair)) for pair in pairs)

    @cached_property
    def _versions(self) -> list[str]:
        """Each message as text and as HTML, since a stored one does not say which it is."""
        marked_up = (message for message in self._messages if "<" in message)
        visible = (html.unescape(_TAG.sub("", _BREAK.sub("\n", text))) for text in marked_up)
        return [*self._messages, *visible]

    @cached_property
    def _text(self) -> str:
        return "\n".join(map(_letters, self._versions))

    @cached_property
    def _lines(self) -> set[str]:
        pieces = (p for text in self._versions for p in (*text.split("\n"), *sentences(text)))
        return set(map(_letters, pieces)) - {""}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
