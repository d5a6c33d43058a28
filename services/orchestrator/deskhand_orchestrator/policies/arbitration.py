"""Chooses one candidate before drafting, so that the writer never sees contradictory material."""

from collections.abc import Sequence
from math import prod

from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Arbitration, Score
from deskhand.contracts.ticket import Proposal
from deskhand.infra.settings import ArbitrationSettings
from deskhand.language.agreement import agree

CONFIDENCE_WEIGHT = 0.7
SUPPORT = 0.25
"""The share of a candidate's doubt that a certain ally removes. It is small because both judge
from the same words, and so are wrong together."""


def arbitrate(proposals: Sequence[Proposal], rules: ArbitrationSettings) -> Arbitration:
    """Score and rank the candidates, and say why the first wins.

    The result does not depend on the order of `proposals`.
    """
    ordered = sorted(proposals, key=lambda proposal: (proposal.agent, proposal.candidate.id))
    scored = [(_score(proposal, ordered, rules), proposal.candidate) for proposal in ordered]
    scored.sort(key=lambda pair: -pair[0].score)
    scores = tuple(
        score.model_copy(update={"agrees_with_winner": agree(candidate, scored[0][1])})
        for score, candidate in scored
    )
    best, *others = scores
    rival = next((score for score in others if not score.agrees_with_winner), None)
    close = rival is not None and best.score - rival.score < rules.margin
    if rival:
        verb = "is only just ahead of" if close else "beats"
        reason = f"{_name(best)} {verb} {_name(rival)}, which says something else."
    elif others:
        reason = f"{_name(best)} wins, and {_name(others[0])} agrees with it."
    elif best.source is Source.ORDER:
        reason = "It is about the customer's own order, and the after-sales policy decides."
    else:
        reason = f"{_name(best)} is the only candidate."
    return Arbitration(scores=scores, close_conflict=close, reason=reason[0].upper() + reason[1:])


def _score(proposal: Proposal, field: Sequence[Proposal], rules: ArbitrationSettings) -> Score:
    candidate = proposal.candidate
    allies = (p.candidate for p in field if p is not proposal and agree(p.candidate, candidate))
    doubt = (1 - candidate.confidence) * prod(1 - SUPPORT * ally.confidence for ally in allies)
    priority, trust = rules.priority(candidate.source), rules.trust.get(proposal.agent, 1.0)
    score = (CONFIDENCE_WEIGHT * (1 - doubt) + (1 - CONFIDENCE_WEIGHT) * priority) * trust
    return Score(
        agent=proposal.agent,
        source=candidate.source,
        id=candidate.id,
        confidence=round(1 - doubt, 4),
        priority=priority,
        trust=trust,
        score=round(score, 4),
        agrees_with_winner=True,
    )


def _name(score: Score) -> str:
    kind = "past ticket" if score.source is Source.HISTORY else score.source
    return f"{kind} “{score.id}” ({score.score:.2f})"
