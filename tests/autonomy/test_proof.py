"""Simulated traffic, in which the true error rate above every cut is known."""

from random import Random

from hypothesis import given
from hypothesis import strategies as st

from deskhand.autonomy.proof import CUTS, Proof


def test_a_rate_just_above_the_limit_is_hardly_ever_proved_however_often_one_looks():
    def is_ever_proved(random):
        proof = Proof(0.05)
        for _ in range(400):
            proof.add(random.choice([*CUTS, 1, 1, 1]), right=random.random() >= 0.051)
            if proof.cut:
                return True
        return False

    assert sum(is_ever_proved(Random(seed)) for seed in range(200)) <= 10


def test_the_cut_widens_as_far_as_the_error_allows():
    random, proof = Random(1), Proof(0.05)
    for _ in range(2_000):
        confidence, error = random.choice([(0.995, 0.002), (0.995, 0.002), (0.9, 0.02), (0.6, 0.5)])
        proof.add(confidence, right=random.random() >= error)
    assert 0.6 < proof.cut <= 0.9


def test_a_few_errors_undo_a_proof_however_long_it_has_stood():
    proof = Proof(0.05)
    for _ in range(5_000):
        proof.add(1, right=True)
    proof.add(1, right=False)
    assert (bool(proof.cut), bool(proof.alert)) == (True, True)
    for _ in range(4):
        proof.add(1, right=False)
    assert proof.cut is None


def test_a_bad_start_can_be_outlived():
    proof = Proof(0.05)
    for _ in range(300):
        proof.add(1, right=False)
    assert 100 < proof.reviews_needed() < 300


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), max_size=30), st.integers(0, 130))
def test_the_reviews_that_it_asks_for_are_just_enough(outcomes, clean):
    proof = Proof(0.05)
    for confidence, right in [*outcomes, *[(1, True)] * clean]:
        proof.add(confidence, right)
    for _ in range(proof.reviews_needed()):
        assert proof.cut is None
        proof.add(1, right=True)
    assert (bool(proof.cut), proof.error_bound()) == (True, 0.05)
