import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from deskhand.cli.evaluation import metrics
from deskhand.cli.evaluation.rates import Rate
from deskhand.cli.evaluation.results import CaseResult
from deskhand.cli.evaluation.run import Run
from deskhand.cli.evaluation.thresholds import Thresholds
from deskhand.contracts.cost import Cost
from deskhand.contracts.documents import Case
from deskhand.infra.settings import SetupError


def result(expect=(), **fields):
    nothing = dict.fromkeys(("intent", "right", "confidence", "handoff"))
    empty = dict.fromkeys(("articles", "similar", "citations"), ())
    rest = {"case": "c", "summary": "Hello", "alone": False, "seconds": 1, "cost": Cost()}
    return CaseResult(expect=dict(expect), **nothing | empty | rest | fields)


def counts(rate):
    return rate.count, rate.of


@pytest.mark.parametrize(("count", "of"), [(0, 59), (3, 100), (7, 7)])
def test_intervals_are_exact(count, of):
    rate = Rate.counted(count, of)
    assert (rate.low, rate.high) == pytest.approx(tuple(binomtest(count, of).proportion_ci()))


def test_a_null_intent_is_out_of_scope_and_a_missing_one_is_not_judged():
    results = [
        result({"intent": "refund"}, intent="refund"),
        result({"intent": "refund"}, intent=None),
        result({"intent": "refund"}, intent=None),
        result({"intent": None}, intent=None),
        result({"intent": None}, intent="refund"),
        result(intent="refund"),
    ]
    assert [counts(rate) for _, rate in metrics.Intents.of(results)] == [
        (2, 5),
        (1, 3),
        (1, 2),
        (1, 3),
    ]
    worst = metrics.intent_confusions(results)
    assert [(c.expected, c.given, c.count) for c in worst] == [
        ("refund", None, 2),
        (None, "refund", 1),
    ]


def test_any_expected_article_counts_and_unanswerable_cases_do_not():
    results = [
        result({"articles": ["a", "b"]}, articles=["b"]),
        result({"articles": ["a"]}, articles=["b", "a"]),
        result({"articles": ["a"]}),
        result({"articles": []}, articles=["a"]),
    ]
    assert [counts(rate) for _, rate in metrics.Recall.of(results, "articles")] == [(1, 3), (2, 3)]
    assert metrics.Recall.of(results, "similar").recall_at_5 is None


@given(st.lists(st.tuples(st.sampled_from([None, 0.2, 0.5, 0.9, 1]), st.booleans()), min_size=1))
def test_each_point_of_the_curve_is_what_its_cut_would_have_sent(drafts):
    results = [result(confidence=confidence, right=right) for confidence, right in drafts]
    curve = metrics.risk_coverage(results)
    assert [cut.confidence for cut in curve] == sorted({c for c, _ in drafts if c}, reverse=True)
    for cut in curve:
        sent = [right for confidence, right in drafts if (confidence or 0) >= cut.confidence]
        assert counts(cut.answered_alone) == (len(sent), len(drafts))
        assert counts(cut.error) == (sent.count(False), len(sent))


@given(st.integers(1, 700))
def test_the_stretches_cover_every_case_once(cases):
    stretches = metrics.growth([result()] * cases)
    assert sum(s.answered_alone.of for s in stretches) == stretches[-1].until == cases


def test_thresholds_hold_at_their_limit_and_fail_past_it():
    results = [result(alone=True, right=True), result(alone=True, right=False), result()]
    checks = Thresholds(min_automation=0.7, max_error=0.5, max_latency=0.9).checks(results)
    assert {check.option: check.passed for check in checks} == {
        "--min-automation": False,
        "--max-error": True,
        "--max-latency": False,
    }


def test_no_answers_are_no_errors_but_answers_that_nobody_judged_do_not_pass():
    gate = Thresholds(max_error=0.05)
    assert next(gate.checks([result(right=False)])).passed
    assert not next(gate.checks([result(right=False), result(alone=True)])).passed


@pytest.mark.parametrize("name", ["min_intent_accuracy", "min_recall", "max_error"])
def test_a_threshold_that_the_cases_cannot_measure_is_refused(name):
    cases = [Case(id="c", body="Hello", expect={"similar": ["h"]})]
    Thresholds(min_similar_recall=0.5).refuse_unmeasurable(cases)
    with pytest.raises(SetupError, match="cannot be checked"):
        Thresholds(**{name: 0}).refuse_unmeasurable(cases)


def test_answers_that_the_error_leaves_out_are_warned_of():
    results = [result(alone=True), result(alone=True, right=True), result()]
    [warning] = Run(results, 0, None, None).warnings()
    assert "error: 1." in warning
