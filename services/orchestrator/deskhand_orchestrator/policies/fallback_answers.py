"""Answers that need no agent. A person sees every draft that they had a part in."""

from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import Draft, Intent
from deskhand.contracts.payloads import IntentClassified, Payload, ReplyDrafted
from deskhand.contracts.ticket import TicketState
from deskhand.infra.settings import Policy
from deskhand.language.articles.quotation import excerpt_of

RULE_CONFIDENCE = 0.5


def answer_by_rules(skill: Skill, ticket: TicketState, policy: Policy) -> Payload | None:
    """None for the skills that no rule can stand in for: searching and checking."""
    if skill is Skill.CLASSIFY_INTENT:
        text = ticket.inquiry.casefold()
        for label, phrases in policy.intent_rules.items():
            if any(phrase.casefold() in text for phrase in phrases):
                return _classified(label, RULE_CONFIDENCE)
        return _classified(None, 0)
    if skill is Skill.DRAFT_REPLY:
        evidence, claim = ticket.context.winner.candidate, ticket.context.claim
        parts = (
            claim.statement if claim else None,
            excerpt_of(evidence).text,
            evidence.url,
        )
        draft = Draft(
            text="\n\n".join(dict.fromkeys(filter(None, parts))),
            citations=(evidence.id,),
            language=evidence.language,
            action=claim.action if claim else None,
        )
        return ReplyDrafted(draft=draft)
    return None


def _classified(label: str | None, confidence: float) -> IntentClassified:
    return IntentClassified(intent=Intent(label=label, confidence=confidence), language=None)
