"""Finds the ways to say something false with only the words of a true sentence."""

import re
from collections.abc import Callable

from deskhand.language.promises import promise
from deskhand_compliance.clauses import PIVOTS, SUPPOSES, TIMES, Clauses, TermKind, listed

CONDITIONS_KEPT = 0.6
"""The share of a promise's words that a paraphrase of it must keep."""

_REFUSES = re.compile(r"\b(?:cannot|can't|(?:is|are)(?: not|n't))\b|不[能可支予]", re.IGNORECASE)
_ALLOWS = re.compile(r"\bcan\b(?!'t)|(?<![不即])可", re.IGNORECASE)


def contradiction(
    statement: Clauses, sentence: Clauses, fact: Clauses, in_evidence: Callable[[str], bool]
) -> str | None:
    """Return how `statement`, which is part of `sentence`, departs from `fact`, if it does."""
    return (
        _misplaced(statement, fact)
        or _reversed(statement, fact)
        or _retimed(statement, fact)
        or _spliced(statement, fact)
        or _presumed(statement, fact)
        or _exchanged(statement, fact, in_evidence)
        or _widened(statement, fact)
        or _unlimited(statement, sentence, fact)
        or _overpromised(statement, sentence, fact)
    )


def _misplaced(statement: Clauses, fact: Clauses) -> str | None:
    """A figure belongs to the clause that it stands in, and keeps its place among the others."""
    theirs = fact.meanings
    for clause in statement.clauses:
        words = {term.meaning for term in clause if term.kind is TermKind.WORD} - TIMES
        figures = {term.meaning: term for term in clause if term.meaning in fact.figures}
        for figure, term in figures.items():
            home = max((c for c in theirs if figure in c), key=lambda c: len(words & c))
            adrift = not words & home and home - fact.figures - TIMES
            rivals = [c for c in theirs if adrift or c & fact.figures - figures.keys()]
            if any(len(words & rival) > len(words & home) for rival in rivals):
                return f"gives {listed([term])} for something else than the evidence does"
        amounts = [figure for figure in figures if figure[0].isdigit()]
        if amounts != [meaning for meaning in fact.terms if meaning in amounts]:
            return f"has {listed(list(figures.values()))} in another order than the evidence"
    return None


def _reversed(statement: Clauses, fact: Clauses) -> str | None:
    if statement.negates and not fact.negates and fact.affirmed >= fact.terms.keys():
        return "has a negation that the evidence does not have"
    if statement.denied & fact.affirmed - fact.denied - TIMES:
        return "denies what the evidence affirms"
    if statement.affirmed & fact.denied - fact.affirmed - statement.denied - TIMES:
        return "affirms what the evidence denies"
    for place, words in statement.neighbours.items():
        ours, theirs = words & PIVOTS, fact.neighbours.get(place, set()) & PIVOTS
        if ours and theirs - statement.terms.keys():
            return f"has {listed([statement.terms[min(ours)]])} where the evidence has its opposite"
    return None


def _retimed(statement: Clauses, fact: Clauses) -> str | None:
    """Such as "after 30 days" for "within 30 days"."""
    ours, theirs = TIMES.intersection(statement.terms), TIMES.intersection(fact.terms)
    if (ours - theirs and theirs - ours) or any(
        word in TIMES and other in TIMES and place[0] in fact.figures
        for place, words in statement.neighbours.items()
        for word in words - fact.neighbours.get(place, set())
        for other in fact.neighbours.get(place, ())
    ):
        return "changes when something applies"
    return None


def _spliced(statement: Clauses, fact: Clauses) -> str | None:
    for (left, side), words in statement.neighbours.items():
        lost = fact.neighbours.get((left, side), set()) - statement.terms.keys() - TIMES
        for right in words if side == "right" and lost else ():
            inside = (right, "left") in fact.neighbours
            if inside and not any({left, right} <= clause for clause in fact.meanings):
                return "joins the start of one clause of the evidence to the end of another"
    return None


def _presumed(statement: Clauses, fact: Clauses) -> str | None:
    if statement.terms.keys() <= fact.supposed and not SUPPOSES.match(statement.text):
        return "states as a fact what the evidence only supposes"
    return None


def _exchanged(statement: Clauses, fact: Clauses, in_evidence: Callable[[str], bool]) -> str | None:
    """A word from elsewhere in the evidence may be added to a fact, but may replace none."""
    for place, words in statement.neighbours.items():
        dropped = fact.neighbours.get(place, set()) - statement.terms.keys() - TIMES
        put = [word for word in sorted(words - TIMES) if word not in fact.terms]
        if dropped and (known := [statement.terms[word] for word in put if in_evidence(word)]):
            return f"has {listed(known)} where the evidence has another word"
    return None


def _widened(statement: Clauses, fact: Clauses) -> str | None:
    """Such as "software cannot be returned", where only activated software cannot."""
    if not _REFUSES.search(statement.text) or SUPPOSES.match(statement.text):
        return None
    for subject in statement.terms.keys() - statement.denied:
        for side in ("left", "right"):
            beside = fact.neighbours.get((subject, side), set())
            if beside and beside.isdisjoint(statement.terms):
                return "rules out more than the evidence does"
    return None


def _unlimited(statement: Clauses, sentence: Clauses, fact: Clauses) -> str | None:
    """What is allowed within some time is not allowed without it."""
    if not _ALLOWS.search(statement.text):
        return None
    limited = (c for c in fact.meanings if c & TIMES and c & fact.figures - sentence.figures)
    if any(clause & statement.terms.keys() for clause in limited):
        return "leaves out the time limit that the evidence sets"
    return None


def _overpromised(statement: Clauses, sentence: Clauses, fact: Clauses) -> str | None:
    """A promise keeps the limits and conditions that it has in the evidence."""
    if not (promised := promise(statement.text)):
        return None
    original = max(fact.parts, key=lambda part: len(part.terms.keys() & statement.terms.keys()))
    kept = original.terms.keys() & sentence.terms.keys()
    limits = {figure for figure in original.figures if figure[0].isdigit()}
    if not kept or limits - kept or len(kept) < CONDITIONS_KEPT * len(original.terms):
        return f"makes a promise (“{promised}”) without the conditions that the evidence sets"
    return None
