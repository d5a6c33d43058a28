"""Chooses how much of the evidence to quote."""

from deskhand.contracts.facts import Candidate


def excerpt(evidence: Candidate) -> str:
    first = evidence.passages[0]
    return "\n".join(filter(None, (first.heading, first.text)))
