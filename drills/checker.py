"""Compares what the client was told with what is stored. It shares no code with Deskhand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from drills.client_log import AT_REST, Conversation, Verdict, replies_in
from drills.database import Commit, StoredTicket

STAGES = (
    "received",
    "intent_classified",
    "evidence_gathered",
    "plan_generated",
    "compliance_checked",
    "needs_human",  # and acting, with which it can alternate
    "waiting_customer",
    "completed",
)
REFUNDED = "We have refunded"


class Violation(StrEnum):
    """A way in which a ticket or a refund can go wrong."""

    LOST = "lost"
    STUCK = "stuck"
    TWICE = "answered twice"
    ILLEGAL = "illegal transitions"
    DUPLICATE_REFUND = "duplicate refunds"
    LOST_REFUND = "lost refunds"


class Finding(NamedTuple):
    ticket_id: str
    violation: Violation
    detail: str


_Violations = Iterator[tuple[Violation, str]]


def check(observed: Iterable[Conversation], stored: Mapping[str, StoredTicket]) -> list[Finding]:
    """Return every violation. The client must have been the database's only source of tickets."""
    conversations = {conversation.ticket_id: conversation for conversation in observed}
    return [
        Finding(key, *violation)
        for key in sorted({*conversations, *stored})
        for violation in _violations(conversations.get(key), stored.get(key))
    ]


def check_refunds(observed: Iterable[Conversation], made: Mapping[str, int]) -> Iterator[Finding]:
    """Check that each approved refund was made once, and that one ticket announced it."""
    asked, announced = set[str](), Counter[str]()
    for conversation in observed:
        if refund := conversation.refund:
            asked |= {refund.order} if refund.asked else set()
            announced[refund.order] += any(REFUNDED in reply.text for reply in conversation.replies)
    for order in sorted({*announced, *made}):
        counts = (made.get(order, 0), announced[order])
        detail = "the shop made {}, and {} tickets announced one".format(*counts)
        if max(counts) > (order in asked):
            yield Finding(order, Violation.DUPLICATE_REFUND, detail)
        elif min(counts) < (order in asked):
            yield Finding(order, Violation.LOST_REFUND, detail)


def _violations(observed: Conversation | None, stored: StoredTicket | None) -> _Violations:
    if stored is None:
        yield Violation.LOST, "the ticket is not stored"
    elif observed is None:
        yield Violation.TWICE, "no request was answered with this ticket"
    else:
        if observed.overdue or stored.stage not in AT_REST:
            yield Violation.STUCK, f"not at rest in time, and now in {stored.stage}"
        yield from _messages(observed, stored)
        yield from _replies(observed, stored)
        yield from _decisions(observed, stored)
        yield from _transitions(stored.commits)


def _messages(observed: Conversation, stored: StoredTicket) -> _Violations:
    copies = Counter(m["text"] for m in stored.messages if m["author"] == "customer")
    for text in observed.messages:
        if copies[text] != 1:
            violation = Violation.TWICE if copies[text] else Violation.LOST
            yield violation, f"{text!r} is stored {copies[text]} times"


def _replies(observed: Conversation, stored: StoredTicket) -> _Violations:
    replies = list(replies_in(stored.messages))
    per_turn = Counter(reply.turn for reply in replies)
    for turn, count in per_turn.items():
        if count > 1:
            yield Violation.TWICE, f"turn {turn} has {count} replies"
    for turn, _ in observed.replies.difference(replies):
        if per_turn[turn]:
            yield Violation.TWICE, f"the client was told another reply to turn {turn}"
        else:
            yield Violation.LOST, f"the reply to turn {turn} is not stored"


def _decisions(observed: Conversation, stored: StoredTicket) -> _Violations:
    replies = dict(replies_in(stored.messages))
    for turn in {decision.turn for decision in observed.decisions}:
        race = [decision for decision in observed.decisions if decision.turn == turn]
        accepted = [entry.reply for entry in race if entry.verdict is Verdict.ACCEPTED]
        possible = accepted or [entry.reply for entry in race if entry.verdict is Verdict.UNKNOWN]
        if len(accepted) > 1:
            yield Violation.TWICE, f"{len(accepted)} decisions on turn {turn} were accepted"
        elif Commit(turn, "completed") not in stored.commits:
            yield Violation.LOST, f"no decision on turn {turn} took effect"
        elif replies.get(turn) not in possible:
            yield Violation.TWICE, f"turn {turn} did not end as the accepted decision said"


def _transitions(commits: list[Commit]) -> _Violations:
    commits = [Commit(turn, stage.replace("acting", "needs_human")) for turn, stage in commits]
    if not commits:
        yield Violation.ILLEGAL, "the ticket was stored without a recorded commit"
    elif unknown := {commit.stage for commit in commits}.difference(STAGES):
        yield Violation.ILLEGAL, f"{min(unknown)} is no stage"
    else:
        for before, after in pairwise(commits):
            if (after.turn, STAGES.index(after.stage)) < (before.turn, STAGES.index(before.stage)):
                yield Violation.ILLEGAL, f"from {before} to {after}"
