"""The checker finds each kind of harm, and none in a sound ticket."""

import subprocess
import sys

import pytest

from deploy.native.compose import REPOSITORY
from drills.checker import Violation, check, check_refunds
from drills.client_log import Conversation, Decision, Refund, Reply, Verdict
from drills.database import Commit, StoredTicket

QUESTION = {"author": "customer", "text": "Help?"}
YES = {"author": "reviewer", "text": "Yes."}
NO = {"author": "reviewer", "text": "No."}


def observed(messages=("Help?",), **fields):
    return Conversation("ticket", list(messages), **fields)


def stored(*messages, commits=((1, "received"), (1, "completed"))):
    history = [Commit(*commit) for commit in commits]
    return StoredTicket(history[-1].stage, list(messages), None, history)


def race(yes, no):
    return observed(decisions=[Decision(1, "Yes.", yes), Decision(1, "No.", no)])


def violations(conversation, ticket):
    findings = check([conversation] if conversation else [], {"ticket": ticket} if ticket else {})
    return [finding.violation for finding in findings]


@pytest.mark.parametrize(
    "conversation",
    [
        observed(replies={Reply(1, "Yes.")}),
        race(Verdict.ACCEPTED, Verdict.REFUSED),
        race(Verdict.UNKNOWN, Verdict.UNKNOWN),
    ],
)
def test_a_ticket_that_is_stored_as_told_is_sound(conversation):
    assert violations(conversation, stored(QUESTION, YES)) == []


def test_a_commit_may_skip_stages_and_turns_or_repeat_one():
    commits = [(1, "needs_human"), (1, "needs_human"), (3, "received"), (3, "completed")]
    assert violations(observed(), stored(QUESTION, commits=commits)) == []


@pytest.mark.parametrize(
    ("conversation", "ticket"),
    [
        pytest.param(observed(), None, id="ticket"),
        pytest.param(observed(["Help?", "Hello?"]), stored(QUESTION), id="message"),
        pytest.param(observed(replies={Reply(1, "Yes.")}), stored(QUESTION), id="reply"),
        pytest.param(
            race(Verdict.ACCEPTED, Verdict.REFUSED),
            stored(QUESTION, commits=[(1, "needs_human")]),
            id="decision",
        ),
    ],
)
def test_what_was_accepted_and_is_not_stored_is_lost(conversation, ticket):
    assert violations(conversation, ticket) == [Violation.LOST]


def test_a_ticket_that_rests_late_or_never_is_stuck():
    assert violations(observed(overdue=True), stored(QUESTION)) == [Violation.STUCK]
    assert violations(observed(), stored(QUESTION, commits=[(1, "intent_classified")])) == [
        Violation.STUCK
    ]


@pytest.mark.parametrize(
    ("conversation", "ticket"),
    [
        pytest.param(None, stored(QUESTION), id="second ticket"),
        pytest.param(observed(), stored(QUESTION, QUESTION), id="second message"),
        pytest.param(observed(), stored(QUESTION, YES, YES), id="second reply"),
        pytest.param(observed(replies={Reply(1, "Yes.")}), stored(QUESTION, NO), id="other reply"),
        pytest.param(race(Verdict.ACCEPTED, Verdict.ACCEPTED), stored(QUESTION, YES), id="both"),
        pytest.param(race(Verdict.ACCEPTED, Verdict.UNKNOWN), stored(QUESTION, NO), id="loser"),
        pytest.param(race(Verdict.UNKNOWN, Verdict.REFUSED), stored(QUESTION, NO), id="refused"),
    ],
)
def test_what_took_effect_again_or_otherwise_is_answered_twice(conversation, ticket):
    assert violations(conversation, ticket) == [Violation.TWICE]


@pytest.mark.parametrize(
    "commits",
    [
        [(1, "evidence_gathered"), (1, "intent_classified"), (1, "completed")],
        [(1, "completed"), (1, "needs_human")],
        [(2, "received"), (1, "completed")],
        [(1, "limbo"), (1, "completed")],
    ],
)
def test_a_step_back_or_aside_is_illegal(commits):
    assert violations(observed(), stored(QUESTION, commits=commits)) == [Violation.ILLEGAL]


def test_a_ticket_that_the_trigger_missed_does_not_pass():
    assert violations(observed(), stored(QUESTION)._replace(commits=[])) == [Violation.ILLEGAL]


def test_the_checker_shares_no_code_with_deskhand():
    program = "import sys, drills.checker; sys.exit('deskhand' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], cwd=REPOSITORY, check=True)


@pytest.mark.parametrize(
    ("made", "announced", "asked", "found"),
    [
        (1, 1, True, []),
        (0, 0, False, []),
        (2, 1, True, [Violation.DUPLICATE_REFUND]),
        (1, 2, True, [Violation.DUPLICATE_REFUND]),
        (1, 0, False, [Violation.DUPLICATE_REFUND]),
        (0, 1, True, [Violation.LOST_REFUND]),
        (1, 0, True, [Violation.LOST_REFUND]),
    ],
)
def test_an_order_has_one_refund_and_one_ticket_that_says_so(made, announced, asked, found):
    replies = [{Reply(1, "We have refunded 5.")} if n < announced else set() for n in range(2)]
    twins = [observed(refund=Refund("order", asked), replies=said) for said in replies]
    assert [finding.violation for finding in check_refunds(twins, {"order": made})] == found
