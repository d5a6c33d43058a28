"""Reads a column's name, or a short value, as the meanings of its words."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

FILLER = "filler"
"""The meaning of words that add none."""
MAX_LENGTH = 200

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_RUNS = re.compile(r"[a-z]+|\d+|#|[^\W\d_a-z]+")


class NameVocabulary:
    """Words by their meaning. Spaces, letter case and punctuation between words do not matter."""

    def __init__(self, words: Mapping[str, str], compounds: Mapping[str, str] = {}) -> None:
        """`words` gives each meaning's words, and `compounds` the meanings of a word with several.

        Both have spaces between them.
        """
        self._meaning = {word: meaning for meaning, all_ in words.items() for word in all_.split()}
        self._meaning |= compounds
        self._longest = max(map(len, self._meaning))
        self.read = lru_cache(maxsize=4096)(self._read)

    def _read(self, text: str) -> frozenset[str]:
        """Return the meanings in `text`. A word that has none is given after a question mark."""
        spaced = _CAMEL_CASE.sub(" ", unicodedata.normalize("NFKC", text[:MAX_LENGTH]))
        runs = _RUNS.findall(re.sub("['’]", "", spaced.casefold()))
        found, start = set[str](), 0
        while start < len(runs):
            # The longest phrase that is one word here, as "signed in" is "signedin".
            phrases = (runs[start : start + count] for count in (3, 2))
            phrase = next((it for it in phrases if "".join(it) in self._meaning), [runs[start]])
            found.update(self._split("".join(phrase)))
            start += len(phrase)
        return frozenset(found - {FILLER})

    def _split(self, run: str) -> list[str]:
        """Cut letters without spaces into the fewest words, leaving the fewest letters over.

        Chinese may have unknown words between the known. "staffonly" must divide without a rest.
        """
        best: list[tuple[int, list[str]]] = [(0, [])]
        for end in range(1, len(run) + 1):
            unknown, words = best[-1]
            choices = [(unknown + 1, [*words, f"?{run[end - 1]}"])]
            choices += [
                (best[start][0], [*best[start][1], self._meaning[run[start:end]]])
                for start in range(max(0, end - self._longest), end)
                if run[start:end] in self._meaning
            ]
            best.append(min(choices, key=lambda choice: (choice[0], len(choice[1]))))
        unknown, words = best[-1]
        return [f"?{run}"] if unknown and run.isascii() else " ".join(words).split()


def all_known(meanings: frozenset[str]) -> bool:
    """Return whether every word was in the vocabulary."""
    return not any(meaning.startswith("?") for meaning in meanings)
