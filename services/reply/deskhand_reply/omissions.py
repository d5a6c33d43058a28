"""Finds the step or warning that a language model has left out of its reply."""

from deskhand.language.articles.instructions import (
    NUMBERED_STEP,
    WARNING,
    WARNING_LABEL,
    is_lead_in,
)
from deskhand.language.articles.quotation import Excerpt
from deskhand.language.sentences import sentences
from deskhand.language.terms import words

WORDS_KEPT = 0.5
"""The share of a sentence's words that must be in the reply for it to count as said."""


def find_omission(body: str, excerpt: Excerpt) -> str | None:
    """Return what a model's reply leaves out of the excerpt, or None.

    A reply that gives one step needs the others, and their warnings.
    """
    if is_lead_in(body):
        return "it ends on a lead-in with nothing after it"
    written = set(words(body))

    def is_covered(text: str) -> bool:
        wanted = set(words(" ".join(sentences(text))))
        return len(wanted & written) >= WORDS_KEPT * len(wanted)

    passages = [excerpt.passages[position] for position in excerpt.quoted]
    procedures = [list(filter(NUMBERED_STEP.match, p.text.split("\n"))) for p in passages]
    procedures.append([p.text for p in passages if NUMBERED_STEP.match(p.heading or "")])
    needed = [step for steps in procedures if any(map(is_covered, steps)) for step in steps]
    lines = excerpt.text.split("\n")
    warnings = filter(WARNING.search, sentences(excerpt.text)) if needed else ()
    for text in (*needed, *warnings, *filter(WARNING_LABEL.match, lines)):
        if not is_covered(text):
            return f"it must also say “{text.strip()[:200]}”"
    return None
