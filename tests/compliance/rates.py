"""Prints how often the rules misjudge model-written drafts: `python -m tests.compliance.rates`."""

import json
from collections import Counter
from pathlib import Path

from tests.compliance.checks import ARTICLES, reasons


def errors(part, **rules):
    """For each language and kind of draft, how many were misjudged and how many there are."""
    wrong, total = Counter(), Counter()
    path = Path(__file__).with_name("data") / f"{part}.jsonl"
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        evidence = ARTICLES[case["article"]]
        group = evidence.language, "faithful" if case["faithful"] else "unfaithful"
        rejected = bool(reasons(case["text"], evidence, asked=evidence.title, rules=rules))
        wrong[group] += rejected == case["faithful"]
        total[group] += 1
    return {group: (wrong[group], total[group]) for group in sorted(total)}


if __name__ == "__main__":
    for part, rules in (
        ("tuning", {}),
        ("held_out", {}),
        ("held_out", {"own_words": 0.25}),
        ("held_out", {"paraphrases": False}),
    ):
        for (language, kind), (wrong, total) in errors(part, **rules).items():
            print(f"{part} {rules}, {language}, {kind}: {wrong} of {total} misjudged")
