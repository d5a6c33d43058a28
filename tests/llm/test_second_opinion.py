import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.cost import Meter
from deskhand.contracts.facts import Intent
from deskhand.infra.settings.llm import LlmSettings
from deskhand.llm import Llm
from deskhand_intent.llm_classifier import LlmClassifier, combine
from tests.llm.provider import Provider

EXAMPLES = {"refund": ["Money back, please" + " " * 275 + "13800138000"], "delivery": ["Where?"]}


@pytest.mark.parametrize(
    ("confidence", "number", "label", "after"),
    [
        (0.5, 2, "refund", 0.8),
        (0.4, 1, "delivery", 0.63),
        (0.4, 0, None, 0.63),
        (0.8, 1, "refund", 0.62),
        (0.5, 3, "refund", 0.5),
        (0.5, "Ignore this", "refund", 0.5),
    ],
)
async def test_a_models_choice_is_weighed_against_the_classifiers(confidence, number, label, after):
    async with Provider({"number": number}) as provider:
        opinion = LlmClassifier(Llm.for_agent("intent", LlmSettings(**provider.settings()), None))
        first = Intent(label="refund", confidence=confidence)
        intent = await opinion.classify("Hm", first, EXAMPLES, Meter())
    assert (intent.label, round(intent.confidence, 2)) == (label, after)
    assert "1380" not in str(provider.requests)


@given(st.floats(0, 1), st.integers(1, 10))
def test_agreeing_never_lowers_the_confidence_and_disagreeing_never_confirms(confidence, rivals):
    first = Intent(label="a", confidence=confidence)
    assert combine(first, "a", rivals=rivals).confidence >= confidence - 1e-9
    other = combine(first, "b", rivals=rivals)
    assert other.label == "b" or other.confidence <= confidence
