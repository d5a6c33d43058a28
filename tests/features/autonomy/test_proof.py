"""Simulated traffic, in which the true error rate above every cut is known."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.facts import Verdict
from deskhand.features.autonomy.bands import CUTS, Bands, VerifiedOutcome
from deskhand.features.autonomy.proof import Proof
from deskhand.features.autonomy.state import AutonomyState
from tests.builders import NOON


def live(proof, random, traffic, tickets):
    """`traffic` has a share, a confidence and an error rate. Returns the wrong answers sent."""
    sent_wrong = 0
    for _, confidence, error in random.choices(traffic, [row[0] for row in traffic], k=tickets):
        right = random.random() >= error
        drawn = proof.cut is None or random.random() < proof.audit_share(0.05)
        if drawn or confidence < proof.cut:
            proof.add(confidence, right, drawn=drawn)
        else:
            sent_wrong += not right
    return sent_wrong


GOOD = [(0.7, 0.995, 0.002), (0.15, 0.9, 0.06), (0.15, 0.6, 0.5)]


@pytest.mark.parametrize(
    "traffic",
    [[(1, 0.995, 0.051)], [(0.75, 0.995, 0.002), (0.25, 0.8, 0.2)]],
    ids=["overconfident", "a bad band"],
)
def test_a_cut_whose_error_is_just_over_the_limit_is_hardly_ever_in_force(traffic):
    def is_wrongly_proved(seed):
        live(proof := Proof(0.05), Random(seed), traffic, 400)
        return proof.cut == max(cut for cut in CUTS if cut <= traffic[-1][1])

    assert sum(map(is_wrongly_proved, range(120))) <= 6


def test_the_cut_widens_as_far_as_the_error_allows_and_retreats_when_the_traffic_shifts():
    for seed in range(10):
        live(proof := Proof(0.05), random := Random(seed), GOOD, 1_500)
        assert proof.cut == 0.9
        sent_wrong = live(proof, random, [(1, 0.995, 0.3)], 1_500)
        assert (proof.cut, sent_wrong < 100) == (None, True)


def test_agents_that_are_better_than_they_claim_earn_it_too():
    live(proof := Proof(0.05), Random(1), [(1, 0.72, 0.005)], 400)
    assert proof.cut == 0.7


def test_a_few_errors_undo_a_proof_however_long_it_has_stood():
    live(proof := Proof(0.05), Random(1), [(1, 1, 0)], 20_000)
    proof.add(1, right=False, drawn=True)
    assert (bool(proof.cut), proof.audit_share(0.05)) == (True, 0.3)
    for _ in range(5):
        proof.add(1, right=False, drawn=True)
    assert proof.cut is None


def test_a_shift_is_seen_in_the_drafts_below_the_cut_before_any_audit_shows_it():
    live(proof := Proof(0.05), Random(1), GOOD, 1_500)
    for _ in range(25):
        proof.add(0.6, right=False, drawn=False)
    assert proof.cut is None


def test_a_bad_start_is_outlived():
    live(proof := Proof(0.05), random := Random(1), [(1, 0.995, 0.5)], 1_000)
    live(proof, random, GOOD, 1_000)
    assert proof.cut


def proved_by(*runs):
    """Each run is a number of right outcomes, and their confidence."""
    proof = Proof(0.05)
    for number, confidence in runs:
        for _ in range(number):
            proof.add(confidence, right=True, drawn=True)
    return proof


@pytest.mark.parametrize("few", [0, 1, 9])
def test_the_cut_does_not_reach_into_a_band_with_few_outcomes_beside_hundreds_above(few):
    assert proved_by((few, 0.55), (300, 0.995)).cut == 0.99


def test_a_band_without_outcomes_is_not_covered_although_it_is_above_the_cut():
    proof = proved_by((300, 0.96), (30, 0.72))
    confidences = (1, 0.96, 0.86, 0.72, 0.65)
    assert [sure for sure in confidences if proof.covers(sure)] == [0.96, 0.72]


def test_a_common_question_that_is_answered_wrong_weighs_as_much_as_it_is_asked():
    proof = Proof(0.05)
    for number in range(500):
        proof.add(1, right=bool(number % 4), drawn=True, question=number if number % 4 else "same")
    assert (proof.bound.wrong, proof.cut) == (1, None)


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans(), st.integers(0, 5)), max_size=40))
def test_each_question_in_the_window_counts_once_as_right_and_no_error_is_hidden(rows):
    bands = Bands(window=8)
    for confidence, right, question in rows:
        bands.add(VerifiedOutcome(max(confidence, CUTS[-1]), right, True, question))
    upheld = {question for _, right, question in rows[-8:] if right}
    assert sum(band.verified - band.wrong for band in bands.distinct) == len(upheld)
    assert [bool(b.wrong) for b in bands.distinct] == [bool(b.wrong) for b in bands.every]


def test_drafts_that_were_not_drawn_prove_nothing_by_themselves():
    proof = Proof(0.05)
    for _ in range(500):
        proof.add(0.8, right=True, drawn=False)
    assert proof.cut is None


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans(), st.booleans()), max_size=8))
def test_the_reviews_that_it_asks_for_are_just_enough(outcomes):
    proof = Proof(0.05)
    for confidence, right, drawn in outcomes:
        proof.add(confidence, right, drawn=drawn)
    for _ in range(proof.reviews_needed()):
        assert proof.cut is None
        proof.add(1, right=True, drawn=True)
    assert proof.bound.error <= 0.05


def test_a_retreat_is_recorded_also_if_the_review_that_set_it_off_was_not_drawn():
    autonomy_state = AutonomyState(0.05)

    def review(confidence, right, drawn):
        fields = {"agent": "a", "method": "m", "by_a_person": True, "at": NOON}
        autonomy_state.add(Verdict(confidence=confidence, right=right, drawn=drawn, **fields))

    for _ in range(200):
        review(0.995, True, True)
    assert (autonomy_state.proof("m", NOON).cut is None, autonomy_state.last_retreat) == (
        False,
        None,
    )
    for _ in range(50):
        if autonomy_state.proof("m", NOON).cut:
            review(0.995, False, False)
    assert autonomy_state.last_retreat == NOON
