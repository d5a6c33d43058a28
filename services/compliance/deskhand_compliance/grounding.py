"""Decides whether a sentence in the writer's own words says only what the evidence says.

Each statement in it must be backed by one fact: nothing added, and nothing contradicted.
"""

import re
from collections.abc import Sequence

from deskhand.infra.settings.compliance import ComplianceSettings
from deskhand.language.promises import promise
from deskhand_compliance.clauses import (
    COURTESY,
    PIVOTS,
    TIMES,
    Clauses,
    TermKind,
    conjuncts,
    listed,
    read,
    statements,
)
from deskhand_compliance.contradictions import contradiction
from deskhand_compliance.courtesy import is_courtesy
from deskhand_compliance.evidence import EvidenceIndex, Fact

BORROWED = 1 / 3
"""The share of a statement's words that may come from other sentences of the evidence."""
LONGEST_SENTENCE = 1_000
MAX_CLOSEST_FACTS = 8
"""How many equally close facts are tried."""

_NO_FACT = Fact(read(""))


class Grounding:
    """Checks one draft's sentences against its sources. The first is the cited evidence."""

    def __init__(
        self, sources: Sequence[EvidenceIndex], inquiry: str, rules: ComplianceSettings
    ) -> None:
        self._sources, self._paraphrases = sources, rules.paraphrases
        self._own_words = rules.own_words
        asked, topic = read(inquiry), sources[0].topic
        self._echoes = topic.union(asked.terms)
        self._free = topic | asked.codes

    def objection(self, sentence: str) -> str | None:
        """Return why the sentence is not backed, worded to follow the sentence itself."""
        if len(sentence) > LONGEST_SENTENCE:
            return "is too long a sentence to check"
        whole = read(sentence)
        for statement in statements(sentence):
            if is_courtesy(statement, self._sources[0].url, self._echoes):
                continue
            if not self._paraphrases:
                return "is not a sentence of the evidence, word for word"
            if not statement.terms:
                return "is neither courtesy nor a statement from the evidence"
            if problem := self._problem(statement, whole):
                parts = [] if promise(statement.text) else conjuncts(statement)
                if not parts or any(self._problem(part, whole) for part in parts):
                    return problem
        return None

    def _problem(self, statement: Clauses, sentence: Clauses) -> str | None:
        problems = [
            self._addition(statement, fact)
            or _changed_value(statement, sentence, fact)
            or contradiction(statement, sentence, fact.wording, self._knows)
            for fact in self._closest(statement)
        ]
        return problems[0] if all(problems) else None

    def _closest(self, statement: Clauses) -> list[Fact]:
        facts = {id(fact): fact for source in self._sources for fact in source.about(statement)}
        shared = [(len(statement.terms.keys() & f.wording.terms.keys()), f) for f in facts.values()]
        most = max((count for count, _ in shared), default=0)
        return [fact for count, fact in shared if count == most][:MAX_CLOSEST_FACTS] or [_NO_FACT]

    def _addition(self, statement: Clauses, fact: Fact) -> str | None:
        missing = statement.terms.keys() - fact.wording.terms.keys() - fact.setting
        missing -= self._free - fact.elsewhere
        absent = [term for key, term in statement.terms.items() if key in missing - TIMES]
        new = [term for term in absent if not self._knows(term.meaning)]
        if figures := [term for term in new if term.kind is TermKind.FIGURE]:
            return f"gives {listed(figures)}, which is not in the evidence"
        if absent and (promised := promise(statement.text)):
            return f"makes a promise (“{promised}”) that the evidence does not make in these terms"
        if len(new) > self._own_words * len(statement.terms):
            telling = [term for term in new if term.meaning not in COURTESY]
            return f"says what the evidence does not: {listed(telling or new)}"
        bound = PIVOTS | fact.elsewhere | statement.figures
        if pivots := [term for term in absent if term.meaning in bound]:
            return f"uses {listed(pivots)} where the evidence does not"
        # A word that the evidence uses once belongs to that sentence, and to the next.
        misplaced = [
            t for t in absent if t.meaning not in fact.previous and self._uses(t.meaning) == 1
        ]
        if misplaced or len(absent) > max(BORROWED, self._own_words) * len(statement.terms):
            return f"takes {listed(misplaced or absent)} from another context in the evidence"
        return None

    def _uses(self, meaning: str) -> int:
        return sum(len(source.by_term.get(meaning, ())) for source in self._sources)

    def _knows(self, meaning: str) -> bool:
        return self._uses(meaning) > 0


def _changed_value(statement: Clauses, sentence: Clauses, fact: Fact) -> str | None:
    """Return how a statement departs from a customer's fact, in which every word matters."""
    if fact.value is None:
        return None
    exact = rf"(?<![a-z\d]){re.escape(fact.value)}(?![a-z\d])"
    if not re.search(exact, sentence.text, re.IGNORECASE):
        return f"does not give “{fact.value}” word for word, as the customer's facts do"
    known = fact.wording.terms.keys() | TIMES
    if added := [term for key, term in statement.terms.items() if key not in known]:
        return f"adds {listed(added)} to a fact about the customer"
    return None
