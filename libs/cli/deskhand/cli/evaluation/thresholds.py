"""Thresholds that a release must meet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskhand.cli.evaluation.metrics import Automation, Intents, Latency, Recall
from deskhand.cli.evaluation.results import CaseResult
from deskhand.contracts.base import Contract
from deskhand.contracts.documents import Case
from deskhand.features.autonomy import can_judge
from deskhand.infra.settings import SetupError


class ThresholdCheck(Contract):
    option: str
    limit: float
    value: float | None
    """Null for the error, when nothing was answered alone. That passes."""
    passed: bool


class Thresholds(NamedTuple):
    min_intent_accuracy: float | None = None
    min_recall: float | None = None
    min_similar_recall: float | None = None
    min_automation: float | None = None
    max_error: float | None = None
    max_latency: float | None = None

    def refuse_unmeasurable(self, cases: Sequence[Case]) -> None:
        """Raise SetupError for a threshold that these cases could never fail."""
        expected = [case.expect for case in cases]
        judged = (can_judge(expect) for expect in expected)
        needs = {
            "min_intent_accuracy": ("an intent", any(e.judges("intent") for e in expected)),
            "min_recall": ("an article", any(e.articles for e in expected)),
            "min_similar_recall": ("a similar ticket", any(e.similar for e in expected)),
            "max_error": ("an intent or articles", any(judged)),
        }
        for name, (what, measurable) in needs.items():
            if getattr(self, name) is not None and not measurable:
                raise SetupError(f"{_option(name)} cannot be checked: no case expects {what}.")

    def checks(self, results: Sequence[CaseResult]) -> Iterator[ThresholdCheck]:
        automation = Automation.of(results)
        measured = {
            "min_intent_accuracy": Intents.of(results).accuracy,
            "min_recall": Recall.of(results, "articles").recall_at_5,
            "min_similar_recall": Recall.of(results, "similar").recall_at_5,
            "min_automation": automation.answered_alone,
            "max_error": automation.error,
        }
        values = {name: rate.value if rate else None for name, rate in measured.items()}
        values["max_latency"] = Latency.of(results).p95
        for name, value in values.items():
            if (limit := getattr(self, name)) is not None:
                if value is None:
                    passed = name == "max_error" and not automation.answered_alone.count
                else:
                    passed = value >= limit if name.startswith("min") else value <= limit
                yield ThresholdCheck(option=_option(name), limit=limit, value=value, passed=passed)


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
