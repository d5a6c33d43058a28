"""Compares what the client was told with what is stored. It shares no code with Deskhand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from drills.database import Commit, StoredTicket
from drills.record import AT_REST, Conversation, Verdict, replies_in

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


class Harm(StrEnum):
    LOST = "lost"
    STUCK = "stuck"
    TWICE = "answered twice"
    ILLEGAL = "illegal transitions"
    DUPLICATE_REFUND = "duplicate refunds"
    LOST_REFUND = "lost refunds"


class Finding(NamedTuple):
    ticket_id: str
    harm: Harm
    detail: str


_Harms = Iterator[tuple[Harm, str]]


def check(told: Iterable[Conversation], stored: Mapping[str, StoredTicket]) -> list[Finding]:
    """Everything that is wrong. The client must have been the database's only source of tickets."""
    conversations = {conversation.ticket_id: conversation for conversation in told}
    return [
        Finding(key, *harm)
        for key in sorted({*conversations, *stored})
        for harm in _harms(conversations.get(key), stored.get(key))
    ]


def check_refunds(told: Iterable[Conversation], made: Mapping[str, int]) -> Iterator[Finding]:
    """Each order with a refund that was let through has one, and one ticket says so."""
    asked, announced = set[str](), Counter[str]()
    for conversation in told:
        if refund := conversation.refund:
            asked |= {refund.order} if refund.asked else set()
            announced[refund.order] += any(REFUNDED in reply.text for reply in conversation.replies)
    for order in sorted({*announced, *made}):
        counts = (made.get(order, 0), announced[order])
        detail = "the shop made {}, and {} tickets announced one".format(*counts)
        if max(counts) > (order in asked):
            yield Finding(order, Harm.DUPLICATE_REFUND, detail)
        elif min(counts) < (order in asked):
            yield Finding(order, Harm.LOST_REFUND, detail)


def _harms(told: Conversation | None, stored: StoredTicket | None) -> _Harms:
    if stored is None:
        yield Harm.LOST, "the ticket is not stored"
    elif told is None:
        yield Harm.TWICE, "no request was answered with this ticket"
    else:
        if told.overdue or stored.stage not in AT_REST:
            yield Harm.STUCK, f"not at rest in time, and now in {stored.stage}"
        yield from _messages(told, stored)
        yield from _replies(told, stored)
        yield from _decisions(told, stored)
        yield from _transitions(stored.commits)


def _messages(told: Conversation, stored: StoredTicket) -> _Harms:
    copies = Counter(m["text"] for m in stored.messages if m["author"] == "customer")
    for text in told.messages:
        if copies[text] != 1:
            harm = Harm.TWICE if copies[text] else Harm.LOST
            yield harm, f"{text!r} is stored {copies[text]} times"


def _replies(told: Conversation, stored: StoredTicket) -> _Harms:
    replies = list(replies_in(stored.messages))
    per_turn = Counter(reply.turn for reply in replies)
    for turn, count in per_turn.items():
        if count > 1:
            yield Harm.TWICE, f"turn {turn} has {count} replies"
    for turn, _ in told.replies.difference(replies):
        if per_turn[turn]:
            yield Harm.TWICE, f"the client was told another reply to turn {turn}"
        else:
            yield Harm.LOST, f"the reply to turn {turn} is not stored"


def _decisions(told: Conversation, stored: StoredTicket) -> _Harms:
    replies = dict(replies_in(stored.messages))
    for turn in {decision.turn for decision in told.decisions}:
        race = [decision for decision in told.decisions if decision.turn == turn]
        accepted = [entry.reply for entry in race if entry.verdict is Verdict.ACCEPTED]
        possible = accepted or [entry.reply for entry in race if entry.verdict is Verdict.UNKNOWN]
        if len(accepted) > 1:
            yield Harm.TWICE, f"{len(accepted)} decisions on turn {turn} were accepted"
        elif Commit(turn, "completed") not in stored.commits:
            yield Harm.LOST, f"no decision on turn {turn} took effect"
        elif replies.get(turn) not in possible:
            yield Harm.TWICE, f"turn {turn} did not end as the accepted decision said"


def _transitions(commits: list[Commit]) -> _Harms:
    commits = [Commit(turn, stage.replace("acting", "needs_human")) for turn, stage in commits]
    if not commits:
        yield Harm.ILLEGAL, "the ticket was stored without a recorded commit"
    elif unknown := {commit.stage for commit in commits}.difference(STAGES):
        yield Harm.ILLEGAL, f"{min(unknown)} is no stage"
    else:
        for before, after in pairwise(commits):
            if (after.turn, STAGES.index(after.stage)) < (before.turn, STAGES.index(before.stage)):
                yield Harm.ILLEGAL, f"from {before} to {after}"
