"""Decides whether a sentence in the writer's own words says only what the evidence says."""

import re
from collections.abc import Iterable, Sequence

from deskhand.language.promises import promise
from deskhand.services.compliance.evidence import Evidence, Fact
from deskhand.services.compliance.wording import (
    COURTESY,
    OPPOSITES,
    Kind,
    Term,
    Wording,
    read,
    statements,
)

BORROWED = 1 / 3
"""The share of a statement's words that may come from other sentences of the evidence."""
CONDITIONS_KEPT = 0.6
"""The share of a promise's words that a paraphrase of it must keep."""

_ACKNOWLEDGES = re.compile(
    r"(?:hi|hello|dear|thanks?(?: you)? for|(?:(?:I|we)(?:'m|'re| am| are) )?(?:\w+ )?sorry"
    r"|(?:I|we) (?:understand|see|apologi[sz]e)|regarding)\b"
    r"|.{0,4}(?:抱歉|理解|了解到|感谢|关于|尊敬的)|.{1,4}[您你]好$",
    re.IGNORECASE,
)
_STILL_STUCK = re.compile(r"(?:if|should)\b|如|若", re.IGNORECASE)
_CODE = re.compile(r"(?=.*[a-z])(?=.*\d)[a-z0-9]+", re.IGNORECASE)


def is_courtesy(statement: Wording, url: str | None, echoes: Iterable[str] = ()) -> bool:
    """Whether it is only polite, or points to `url`. An acknowledgement may use the `echoes`."""
    said = statement.terms.keys() - COURTESY - {url and url.rstrip("/")}
    if promise(statement.text):
        return False
    if _ACKNOWLEDGES.match(statement.text):
        figures = (statement.terms[figure].written for figure in statement.figures)
        return not said.difference(echoes) and all(map(_CODE.fullmatch, figures))
    if statement.negates and not _STILL_STUCK.match(statement.text):
        return False
    return not said


def objection(
    sentence: str, sources: Sequence[Evidence], inquiry: Wording, own_words: float
) -> str | None:
    """Why the sources do not back the sentence, as the end of a sentence about it."""
    topic = frozenset[str]().union(*(source.topic for source in sources))
    codes = {meaning for meaning, term in inquiry.terms.items() if _CODE.fullmatch(term.written)}
    whole = read(sentence)
    if not whole.terms:
        return "is neither courtesy nor a statement from the evidence"
    for statement in statements(sentence):
        if is_courtesy(statement, sources[0].url, inquiry.terms.keys() | topic):
            continue
        facts = _closest(statement, sources)
        problems = [
            _unbacked(statement, fact, sources, topic | codes, own_words)
            or _misplaced(statement, fact.wording)
            or _reversed(statement, fact.wording)
            or _overpromised(statement, whole, fact.wording)
            for fact in facts
        ]
        if all(problems):
            return problems[0]
    return None


def _closest(statement: Wording, sources: Sequence[Evidence]) -> list[Fact]:
    """The few facts that share most with the statement, or an empty one."""
    facts = {id(fact): fact for source in sources for fact in source.about(statement)}.values()
    shared = [(len(statement.terms.keys() & fact.wording.terms.keys()), fact) for fact in facts]
    most = max((count for count, _ in shared), default=0)
    return [fact for count, fact in shared if count == most][:8] or [Fact(read(""), frozenset())]


def _unbacked(
    statement: Wording,
    fact: Fact,
    sources: Sequence[Evidence],
    free: frozenset[str],
    own_words: float,
) -> str | None:
    known = fact.wording.terms.keys() | fact.setting | free
    absent = [term for meaning, term in statement.terms.items() if meaning not in known]
    new = [term for term in absent if not any(term.meaning in s.by_term for s in sources)]
    if figures := [term for term in new if term.kind is Kind.FIGURE]:
        return f"gives {_listed(figures)}, which is not in the evidence"
    promised = promise(statement.text)
    if promised and absent:
        return f"makes a promise (“{promised}”) that the evidence does not make in these terms"
    size = len(statement.terms)
    if len(new) > own_words * size:
        return f"says what the evidence does not: {_listed(new)}"
    if pivots := [t for t in absent if t.kind is Kind.FIGURE or t.meaning in OPPOSITES]:
        return f"uses {_listed(pivots)} where the evidence does not"
    if len(absent) > max(BORROWED, own_words) * size:
        return "joins things that the evidence does not join"
    return None


def _misplaced(statement: Wording, fact: Wording) -> str | None:
    """Where a fact has several figures, each belongs to the clause that it stands in."""
    theirs = [{t.meaning for t in c} for c in fact.clauses if any(t.kind is Kind.FIGURE for t in c)]
    for clause in statement.clauses:
        words = {term.meaning for term in clause if term.kind is Kind.WORD}
        for term in clause:
            if term.meaning in fact.figures:
                home = max(len(words & other) for other in theirs if term.meaning in other)
                if any(len(words & other) > home for other in theirs):
                    return f"gives {_listed([term])} for something else than the evidence does"
    return None


def _reversed(statement: Wording, fact: Wording) -> str | None:
    if statement.negates and fact.affirmed >= fact.terms.keys() and not fact.negates:
        return "has a negation that the evidence does not have"
    if statement.denied & fact.affirmed - fact.denied:
        return "denies what the evidence affirms"
    if statement.affirmed & fact.denied - fact.affirmed - statement.denied:
        return "affirms what the evidence denies"
    return None


def _overpromised(statement: Wording, sentence: Wording, fact: Wording) -> str | None:
    """A promise keeps the limits and conditions that it has in the evidence."""
    promised = promise(statement.text)
    if not promised:
        return None
    original = max(
        statements(fact.text), key=lambda part: len(part.terms.keys() & statement.terms.keys())
    )
    kept = original.terms.keys() & sentence.terms.keys()
    limits = {figure for figure in original.figures if figure[0].isdigit()}
    if not kept or limits - kept or len(kept) < CONDITIONS_KEPT * len(original.terms):
        return f"makes a promise (“{promised}”) without the conditions that the evidence sets"
    return None


def _listed(terms: Sequence[Term]) -> str:
    return ", ".join(f"“{term.written[:200]}”" for term in terms[:8])
