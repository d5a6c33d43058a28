import numpy as np

from deskhand_intent.label_drift import trend


def test_a_label_that_replaced_another_is_preferred():
    steady, _, old, new = trend(np.array([0, 1, 2] * 200 + [0, 1, 3] * 200))
    assert old < -1 < abs(steady) < 0.1 < new


def test_examples_sorted_by_label_show_no_trend():
    assert not trend(np.repeat([0, 1, 2], 200)).any()
