import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.ticket import Proposal
from deskhand.infra.settings import ArbitrationSettings
from deskhand_orchestrator.policies.arbitration import arbitrate
from tests.builders import candidate


def article(confidence, text="Reset the earbuds and pair them again.", **fields):
    return Proposal(agent="knowledge", candidate=candidate("a", confidence, text=text, **fields))


def past(confidence, text="We sent a replacement.", **fields):
    proposed = candidate("h", confidence, source="history", text=text, **fields)
    return Proposal(agent="history", candidate=proposed)


def judge(*proposals, **rules):
    return arbitrate(proposals, ArbitrationSettings(**rules))


def test_the_score_is_confidence_and_priority_weighted_by_trust():
    scores = judge(article(0.6), past(0.8), trust={"history": 0.5}).scores
    expected = [0.7 * 0.6 + 0.3 * 1.0, (0.7 * 0.8 + 0.3 * 0.5) * 0.5]
    assert [score.score for score in scores] == pytest.approx(expected)


def test_a_much_surer_past_ticket_beats_an_article():
    result = judge(article(0.3), past(0.9))
    assert (
        result.reason
        == "Past ticket “h” (0.78) beats article “a” (0.51), which says something else."
    )


def test_rivals_that_score_alike_are_a_close_conflict():
    assert judge(article(0.6), past(0.8)).close_conflict


@pytest.mark.parametrize(
    "allies",
    [
        (article(0.6, intents=("pairing",)), past(0.8, intents=("pairing",))),
        (article(0.6), past(0.8, "See https://shop.example/kb/a.")),
        (article(0.6), past(0.8, "Resetting the earbuds fixed it.")),
        (article(0.6, "请重置耳机后重新配对。"), past(0.8, "重置耳机，重新配对即可")),
    ],
)
def test_candidates_that_agree_support_each_other(allies):
    result = judge(*allies)
    assert not result.close_conflict
    assert result.scores[0].confidence > 0.6


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_the_order_of_arrival_does_not_matter_and_more_confidence_never_hurts(one, two, other):
    low, high = sorted((one, two))
    result = judge(article(low), past(other))
    assert result == judge(past(other), article(low))
    assert result.scores[0].id == "h" or judge(article(high), past(other)).scores[0].id == "a"
