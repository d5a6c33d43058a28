"""Which service may send which payload.

The orchestrator alone plans (gives out tasks) and coordinates (settles proposals).
"""

from deskhand.contracts import payloads
from deskhand.contracts.enums import EFFECTS, GATEWAY, ORCHESTRATOR, REVIEW, Role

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
_ALLOWED_SENDERS = {
    payloads.ActionSettled: {EFFECTS},
    payloads.CustomerWrote: {GATEWAY, REVIEW},
    payloads.CustomerRated: {GATEWAY},
    payloads.PersonTookOver: {GATEWAY, EFFECTS},
    payloads.ReviewerDecided: {GATEWAY, REVIEW},
}


def may_send(sender: str, payload: payloads.Statement) -> bool:
    """Return whether that service may send this payload.

    Senders name themselves, so this guards against mistakes. Kafka's ACLs keep strangers out.
    """
    kind = type(payload)
    if kind in _ALLOWED_SENDERS:
        return sender in _ALLOWED_SENDERS[kind]
    return kind not in _NEEDS_ROLE or _NEEDS_ROLE[kind] in _ROLES.get(sender, ())
