"""What a reviewer must know of a ticket or an order that is older than the last restore."""

from datetime import timedelta

from deskhand.contracts.enums import ActionKind, HandoffReason
from deskhand.contracts.facts import Handoff
from deskhand.contracts.ticket import TicketState

MAY_BE_ANSWERED = (
    "This ticket was open in a backup that has been restored, and may have been answered since. "
    "Look in your helpdesk or mail before you reply."
)
MAY_BE_PAID = (
    "The order is older than the last restore of a backup. Deskhand would not know of a refund, "
    "replacement or coupon made after that backup. Look in the shop first."
)
EARLIEST_ZONE = timedelta(hours=14)
"""An order has only a date, which is the shop's."""

# These tell the reviewer something about the draft or the money that must stay in front.
_KEPT = (
    HandoffReason.DRAFT_REJECTED,
    HandoffReason.ACTION_REFUSED,
    HandoffReason.ACTION_UNKNOWN,
    HandoffReason.ACTION_OVERTAKEN,
)


def order_before_restore(ticket: TicketState) -> Handoff | None:
    """Return a hand-off if an action is granted on an order of which the journal may lack one."""
    claim, restored_at = ticket.context.claim, ticket.restored_at
    if not (restored_at and claim and claim.granted and isinstance(claim.wish, ActionKind)):
        return None
    if claim.order.ordered_at > (restored_at + EARLIEST_ZONE).date():
        return None
    return Handoff(reason=HandoffReason.ORDER_BEFORE_RESTORE, detail=MAY_BE_PAID)


def with_restore_warnings(
    ticket: TicketState, reason: HandoffReason, detail: str
) -> tuple[HandoffReason, str]:
    """Put the warnings before any other cause of a hand-off, until a person has decided."""
    if ticket.restored_at is None:
        return reason, detail
    warnings = list(filter(None, [order_before_restore(ticket)]))
    if ticket.in_review_since and ticket.in_review_since <= ticket.restored_at:
        warnings.append(Handoff(reason=HandoffReason.RESTORED, detail=MAY_BE_ANSWERED))
    for warning in warnings:
        reason = reason if reason in _KEPT else warning.reason
        detail = f"{warning.detail} {detail.replace(warning.detail, '').strip()}".strip()
    return reason, detail
