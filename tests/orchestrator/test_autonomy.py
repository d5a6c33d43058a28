from datetime import timedelta
from itertools import count

import pytest

from deskhand.contracts import payloads
from deskhand.contracts.documents import Expectation
from deskhand.contracts.facts import Intent
from deskhand.features.autonomy import is_right
from deskhand.features.autonomy.state import AutonomyState
from deskhand_orchestrator.machine.review_events import lesson
from tests.builders import candidate, classified
from tests.features.autonomy.traffic import question
from tests.orchestrator.life import Life

NUMBERS = count()
STANDARD = candidate(confidence=0.96, intents=("delivery",))


def ticket(autonomy_state, article=STANDARD, **policy):
    life = Life(question(next(NUMBERS)), **{"autonomy": "earned"} | policy)
    life.autonomy_state = autonomy_state
    return life.run(article=article)


def verdicts(messages):
    return [m.payload.verdict for m in messages if isinstance(m.payload, payloads.DraftScored)]


@pytest.fixture(scope="module")
def proved():
    autonomy_state = AutonomyState(0.05)
    for _ in range(160):
        life = ticket(autonomy_state)
        if life.reason:
            autonomy_state.add(*verdicts(life.apply(life.approval())))
    return autonomy_state


def test_approvals_earn_autonomy_above_their_confidence_and_a_share_is_still_audited(proved):
    reasons = [ticket(proved, audit_share=0.5).reason for _ in range(40)]
    assert set(reasons) == {None, "audit"}
    assert ticket(proved, candidate(confidence=0.3)).reason == "low_confidence"


def test_a_draft_that_is_reviewed_for_its_low_confidence_is_not_taken_for_a_random_one(proved):
    weak = candidate(confidence=0.6)
    audited = ticket(proved, weak, audit_share=1)
    assert verdicts(audited.apply(audited.approval()))[0].drawn
    assert sum(ticket(proved, weak).ticket.context.sample.drawn for _ in range(60)) < 20


def test_another_version_of_an_agent_inherits_nothing(proved):
    life = Life(autonomy="earned")
    life.autonomy_state = proved
    life.gather(article=STANDARD).draft()
    accepted = life.task("compliance").answer(
        payloads.DraftAccepted(), sender="compliance", now=life.now
    )
    life.apply(accepted.model_copy(update={"method": "2.0"}))
    assert life.reason == "not_proved"


def test_a_proof_that_nobody_keeps_current_lapses(proved):
    [(method, last)] = proved.last_verified.items()
    assert proved.proof(method, last + timedelta(days=29)).cut
    assert proved.proof(method, last + timedelta(days=31)) is None


def test_the_kill_switch_overrules_a_proof(proved):
    assert ticket(proved, autonomy="off").reason == "autonomy_off"


@pytest.mark.parametrize(
    ("decision", "right"), [({"minor": True}, True), ({}, False), ({"text": None}, False)]
)
def test_an_edit_counts_against_the_draft_unless_it_is_minor(decision, right):
    life = ticket(AutonomyState(0.05))
    assert [v.right for v in verdicts(life.apply(life.decision(**decision)))] == [right]


def test_an_automatic_answer_verifies_nothing():
    assert verdicts(Life().run().published) == []


def test_an_agent_whose_claims_fail_loses_trust_but_is_still_drafted_from():
    autonomy_state = AutonomyState(0.05)
    for _ in range(40):
        life = ticket(autonomy_state)
        autonomy_state.add(*verdicts(life.apply(life.decision())))
    life = ticket(autonomy_state, candidate(confidence=0.3))
    assert life.ticket.context.arbitration.scores[0].trust == 0.5
    assert life.ticket.context.draft


def test_a_decision_teaches_only_what_the_reviewer_confirmed():
    life = ticket(AutonomyState(0.05))
    approved = lesson(life.ticket, life.approval().payload)
    assert (approved.intent, approved.articles) == ("delivery", ("tracking",))
    edited = lesson(life.ticket, life.decision(articles=("returns",)).payload)
    assert (edited.intent, edited.articles, edited.resolution) == (None, ("returns",), "By hand.")
    unknown = lesson(life.ticket, life.decision(intent=Intent(label=None, confidence=1)).payload)
    assert (unknown.out_of_scope, edited.out_of_scope) == (True, False)
    assert lesson(life.ticket, life.decision(None).payload) is None
    unrelated = Life(autonomy="off").run(intent=classified("invoice"), article=STANDARD)
    assert lesson(unrelated.ticket, unrelated.approval().payload).intent is None


def test_an_intent_alone_judges_only_an_article_that_names_its_intents():
    def judged(article):
        return is_right(Expectation(intent="delivery"), Life().run(article=article).ticket.context)

    articles = STANDARD, candidate(intents=("invoice",)), candidate()
    assert [judged(article) for article in articles] == [True, False, None]
