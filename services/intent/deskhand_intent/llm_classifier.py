"""Asks a language model about a ticket that the classifier is unsure of."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from deskhand.contracts.base import Contract
from deskhand.contracts.cost import Meter
from deskhand.contracts.facts import Intent
from deskhand.language.privacy.masking import mask
from deskhand.llm import Llm, NoAnswer, Prompt

PROMPT = Prompt.beside(__file__, "intent.v1")
EXAMPLES = 2
EXAMPLE_CHARACTERS = 300
WEIGHT = 4
"""How many times likelier the model's choice makes an intent. It is a cautious guess: one
agreement takes a confidence of 0.5 to 0.8, and one of 0.2 only to 0.5."""


class Choice(Contract):
    number: int


class LlmClassifier:
    """Lets a language model choose among the classifier's likeliest intents."""

    def __init__(self, llm: Llm) -> None:
        self._llm = llm

    async def classify(
        self, text: str, first: Intent, examples: Mapping[str, Sequence[str]], meter: Meter
    ) -> Intent:
        """Return one of the labels in `examples`, or none of them. `first` if the models fail.

        Raises OverBudget.
        """
        labels = sorted(examples)  # so that the order does not give away the classifier's view
        options: list[JsonValue] = [
            {"number": number, "label": label, "examples": _shortened(examples[label])}
            for number, label in enumerate(labels, start=1)
        ]

        def check(choice: Choice) -> None:
            if not 0 <= choice.number <= len(labels):
                raise ValueError(f"number: it must be from 0 to {len(labels)}")

        try:
            data: dict[str, JsonValue] = {"intents": options, "ticket": text}
            choice = await self._llm.ask(PROMPT, data, Choice, meter, check=check)
        except NoAnswer:
            return first
        outcomes = [None, *labels]
        return combine(first, outcomes[choice.number], rivals=len({*outcomes} - {first.label}))


def combine(first: Intent, chosen: str | None, *, rivals: int) -> Intent:
    """Combine the classifier's intent with the model's choice, by Bayes' rule.

    The classifier's doubt is spread evenly over the rivals of its label.

    The model is not asked how sure it is, and cannot overrule a classifier that is fairly sure.
    """
    prior = first.confidence if chosen == first.label else (1 - first.confidence) / rivals
    total = 1 + (WEIGHT - 1) * prior
    if WEIGHT * prior < first.confidence:
        return Intent(label=first.label, confidence=first.confidence / total)
    return Intent(label=chosen, confidence=min(1, WEIGHT * prior / total))


def _shortened(texts: Sequence[str]) -> list[JsonValue]:
    """Mask and then shorten the texts: half a number would not be known for one."""
    return [mask(text[: 2 * EXAMPLE_CHARACTERS])[:EXAMPLE_CHARACTERS] for text in texts[:EXAMPLES]]
