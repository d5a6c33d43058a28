"""Who may say what, and who writes each fact about a ticket.

The orchestrator alone plans (gives out tasks) and coordinates (settles proposals). An executor
writes the fields of its skill and can only propose others. A reviewer writes nothing.
"""

from typing import NamedTuple

from deskhand.contracts import payloads
from deskhand.contracts.enums import EFFECTS, GATEWAY, ORCHESTRATOR, REVIEW, Role, Skill


class Duty(NamedTuple):
    task: type[payloads.Task]
    role: Role
    writes: frozenset[str] = frozenset()
    """Fields of the ticket's context. No two skills share one."""


DUTIES = {
    Skill.CLASSIFY_INTENT: Duty(
        payloads.ClassifyIntent, Role.EXECUTOR, frozenset({"intent", "language"})
    ),
    Skill.SUGGEST_PLAN: Duty(payloads.SuggestPlan, Role.EXECUTOR),
    Skill.SEARCH_ARTICLES: Duty(payloads.SearchArticles, Role.EXECUTOR, frozenset({"articles"})),
    Skill.FIND_SIMILAR: Duty(payloads.FindSimilar, Role.EXECUTOR, frozenset({"similar"})),
    Skill.FIND_ORDER: Duty(payloads.FindOrder, Role.EXECUTOR, frozenset({"claim"})),
    Skill.DRAFT_REPLY: Duty(payloads.DraftReply, Role.EXECUTOR, frozenset({"draft"})),
    Skill.CHECK_DRAFT: Duty(payloads.CheckDraft, Role.REVIEWER),
}

_ROLES = {ORCHESTRATOR: {Role.PLANNER, Role.COORDINATOR}}
_NEEDS_ROLE = {
    payloads.ReviewTicket: Role.PLANNER,
    payloads.ReviewFinding: Role.PLANNER,
    payloads.PerformAction: Role.PLANNER,
    payloads.ReviewEnded: Role.COORDINATOR,
    payloads.Arbitrated: Role.COORDINATOR,
    payloads.ProposalAccepted: Role.COORDINATOR,
    payloads.ProposalRejected: Role.COORDINATOR,
    payloads.StepRemedied: Role.COORDINATOR,
    payloads.DraftScored: Role.COORDINATOR,
    payloads.ConversationCompacted: Role.COORDINATOR,
    payloads.TicketRested: Role.COORDINATOR,
    payloads.TicketNoted: Role.COORDINATOR,
}
_SPEAKS_FOR_THE_OUTSIDE = {
    payloads.ActionSettled: {EFFECTS},
    payloads.CustomerWrote: {GATEWAY, REVIEW},
    payloads.CustomerRated: {GATEWAY},
    payloads.PersonTookOver: {GATEWAY, EFFECTS},
    payloads.ReviewerDecided: {GATEWAY, REVIEW},
}


def may_send(sender: str, payload: payloads.Statement) -> bool:
    """Senders name themselves, so this guards against mistakes. Kafka's ACLs keep strangers out."""
    kind = type(payload)
    if kind in _SPEAKS_FOR_THE_OUTSIDE:
        return sender in _SPEAKS_FOR_THE_OUTSIDE[kind]
    return kind not in _NEEDS_ROLE or _NEEDS_ROLE[kind] in _ROLES.get(sender, ())
