"""Joins the lines of sentences that were broken at the margin."""

import re

from deskhand.language.terms import HAN

FULL_LINE = 40
"""In bytes. A shorter line was ended on purpose."""

_SENTENCE_END = re.compile(r"[.!?:][\"”)*]*(?:\s|$)|[。！？：]")
_NO_PROSE = re.compile(r"\s*[#|]")
_ITEM = re.compile(r"(?:\d{1,2}|[a-z])[.)](?!\d)|[\d一二三四五六七八九十]+[、）]|第.[步章条]|\d+$")
_WORDS_RUN_ON = re.compile(
    r"[^.!?:;]\n[a-z(]|[a-z,]\n[\d$€£]"
    r"|(?:,|\b(?:an?|the|your|our|not|no|and|or|of|to|in|on|at|for|from|with|by))\n[A-Z]"
)
_HAN_RUNS_ON = re.compile(rf"[{HAN}，、]\n[{HAN}\dA-Za-z]|[\dA-Za-z]\n[{HAN}]")


def unwrapped(text: str) -> str:
    """Join the lines of each sentence that was broken at the margin.

    Agents take a line for a sentence, and half of "Do not / use bleach" says the opposite.
    """
    pieces: list[str] = []
    following, ends_a_sentence = "", False
    for line in reversed(text.split("\n")):
        joint = _joint(line, following) if ends_a_sentence else None
        if joint is None:
            pieces += ["\n", line]
        else:
            pieces[-1:] = [following, joint, line.rstrip()]
        following = pieces[-1].lstrip()
        ends_a_sentence = joint is not None or bool(_SENTENCE_END.search(line))
    return "".join(reversed(pieces[1:]))


def _joint(line: str, following: str) -> str | None:
    """Return what stands between the two lines if they are one sentence."""
    if len(line.encode()) < FULL_LINE or _NO_PROSE.match(line) or _ITEM.match(following):
        return None
    seam = f"{line.rstrip()[-6:]}\n{following[:1]}"
    if _HAN_RUNS_ON.search(seam):
        return "" if len(line.encode()) >= 2 * FULL_LINE else None
    return " " if _WORDS_RUN_ON.search(seam) else None
