"""Nothing goes out alone in words that no verified outcome has seen."""

import pytest

from deskhand.contracts import payloads
from deskhand.contracts.documents import Expectation
from deskhand_orchestrator.machine.review_events import lesson
from tests.builders import candidate, claimed, drafted
from tests.features.autonomy.traffic import Installation
from tests.orchestrator.life import Life

TODO = "TODO, being rewritten"


def reworded(**fields):
    """As a subclass of the built-in writer would: it keeps all but the text."""
    answer = drafted(**fields)
    draft = answer.draft.model_copy(update={"text": "Go away."})
    return answer.model_copy(update={"draft": draft})


def written(life, answer, article=None, order=None):
    life.gather(article=article or candidate(confidence=0.995), order=order)
    life.answer("reply", answer)
    life.answer("compliance", payloads.DraftAccepted())
    return life


@pytest.mark.parametrize("change", [{"text": TODO}, {"version": "2"}, {"url": "https://a.example"}])
def test_a_changed_article_waits_until_a_person_has_found_a_draft_from_it_right(change):
    shop = Installation().prove()
    rejected = shop.ask(**change)
    shop.apply(rejected, rejected.decision())
    held = [shop.ask(**change) for _ in range(12)]
    assert {life.reason for life in (rejected, *held)} == {"new_wording"}
    shop.approve(held[0])
    assert shop.answer_alone(**change).sent


def test_an_edit_that_replaces_the_text_does_not_release_it():
    shop = Installation().prove()
    life = shop.ask(text="We are updating this page")
    life.ticket.context.draft = life.ticket.context.draft.model_copy(
        update={"text": "Hello! We are updating this page"}
    )
    shop.apply(life, life.decision("Hello! Follow the link.", minor=True))
    assert shop.ask(text="We are updating this page").reason == "new_wording"


def test_an_approval_releases_only_the_sections_that_it_showed():
    shop = Installation().prove()
    sections = [{"heading": "Gift cards", "text": "Use it."}, {"heading": "Tax", "text": TODO}]
    shop.approve(shop.ask(version="2", passages=sections, best=0))
    assert shop.answer_alone(version="2", passages=sections, best=0).sent
    assert shop.ask(version="2", passages=sections, best=1).reason == "new_wording"


def test_no_new_case_releases_a_rewritten_article():
    shop, trial = Installation().prove(), Life(autonomy="earned")
    trial.ticket.expect, trial.ticket.case_versions = Expectation(articles=["tracking"]), ("2",)
    [scored] = trial.run(article=candidate(version="2")).all_published(payloads.DraftScored)
    shop.autonomy_state.add(scored.verdict)
    assert shop.ask(version="2").reason == "new_wording"


def test_a_review_of_new_wording_enters_the_proof_only_if_it_was_drawn_too():
    shop = Installation().prove()
    samples = [shop.ask(text=TODO).ticket.context.sample for _ in range(100)]
    assert 0 < len([sample for sample in samples if sample]) < 15
    assert all(sample.drawn for sample in samples if sample)


@pytest.mark.parametrize(("stood", "vouched"), [(("1",), ("1",)), (("0",), ()), ((), ())])
def test_a_case_vouches_only_for_the_version_that_stood_when_it_was_supplied(stood, vouched):
    life = Life(autonomy="earned")
    life.ticket.expect, life.ticket.case_versions = Expectation(articles=["tracking"]), stood
    [scored] = life.run(article=candidate(version="1")).all_published(payloads.DraftScored)
    assert (scored.verdict.right, scored.verdict.vouches_for) == (True, vouched)


def test_a_case_proves_no_writer_but_the_template():
    life = Life(autonomy="earned")
    life.ticket.expect = Expectation(articles=["tracking"])
    [scored] = written(life, reworded()).all_published(payloads.DraftScored)
    assert (scored.verdict.method, scored.verdict.vouches_for) == (None, ())


def test_a_writer_with_the_templates_name_and_version_inherits_no_proof():
    life = Life(autonomy="earned")
    life.autonomy_state = Installation().prove().autonomy_state
    assert written(life, reworded()).reason == "not_proved"
    assert life.ticket.context.sample.drawn


def test_a_new_writer_is_reviewed_once_even_where_no_proof_is_needed():
    shop = Installation()

    def small_refund():
        limit = {"refund": {"automatic_up_to": 100}, "currency": "USD"}
        life = Life("Refund it", customer="ann", autonomy="earned", after_sales=limit)
        life.autonomy_state, found = shop.autonomy_state, claimed()
        return written(life, reworded(action=found.claim.action), order=found)

    first = small_refund()
    assert first.reason == "new_wording"
    shop.approve(first)
    assert small_refund().reason is None


@pytest.mark.parametrize("body", ["Where is my parcel? " * 15, "我的包裹到哪里了，还没收到。" * 8])
@pytest.mark.parametrize(
    ("fields", "counts"),
    [
        ({"seconds": 1.5}, False),
        ({"seconds": 1.5, "decision": "edit", "minor": True}, False),
        ({"seconds": 10}, True),
        ({"seconds": 0}, True),
    ],
)
def test_an_approval_too_quick_for_reading_sends_the_reply_and_does_no_more(body, fields, counts):
    shop = Installation()
    life = shop.ask(body=body)
    taught = lesson(life.ticket, life.approval().payload.model_copy(update=fields))
    shop.approve(life, **fields)
    autonomy_state = shop.autonomy_state
    effects = (
        taught,
        autonomy_state.last_verified,
        autonomy_state.vouched,
        autonomy_state.trust,
        not any(autonomy_state.hurried),
    )
    assert ({bool(effect) for effect in effects}, len(life.sent)) == ({counts}, 1)


def test_a_quick_rejection_counts():
    shop = Installation()
    life = shop.ask()
    shop.apply(life, life.decision(None, seconds=0.1))
    assert shop.proof.bound.wrong == 1
