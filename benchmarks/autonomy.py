"""Replays the results of `deskhand eval --no-reviewer --results FILE` to the proof, shuffled."""

import argparse
import statistics
from collections.abc import Sequence
from pathlib import Path
from random import Random

from deskhand.cli.evaluation.results import CaseResult
from deskhand.features.autonomy.near_duplicates import NearDuplicates
from deskhand.features.autonomy.proof import Proof
from deskhand.infra.settings import Policy

POLICY = Policy()


def replay(results: Sequence[CaseResult], random: Random) -> list[bool | None]:
    """Return for each result whether the answer was right, or None if a person saw it."""
    proof, answers = Proof(POLICY.max_error), list[bool | None]()
    questions, vouched = NearDuplicates(), set[str]()
    for result in results:
        answers.append(None)
        if not result.citations:
            continue
        article, right = result.citations[0], bool(result.right)
        if (confidence := result.confidence) is not None:
            drawn = proof.cut is None or random.random() < proof.audit_share(POLICY.audit_share)
            if drawn or not proof.covers(confidence):
                question = questions.number(result.question, article)
                proof.add(confidence, right, drawn=drawn, question=question)
            elif article in vouched:
                answers[-1] = right
        if right:
            vouched.add(article)
    return answers


def shifted(results: Sequence[CaseResult], random: Random) -> list[CaseResult]:
    """Reorder the results so that all the unanswerable cases come in the second half."""
    known = [result for result in results if result.expect.articles]
    random.shuffle(known)
    half = len(results) // 2
    later = known[half:] + [result for result in results if not result.expect.articles]
    return known[:half] + random.sample(later, len(later))


def describe(title: str, runs: Sequence[Sequence[bool | None]]) -> str:
    alone = [1 - run.count(None) / len(run) for run in runs]
    errors = [run.count(False) / max(1, len(run) - run.count(None)) for run in runs]
    held = sum(error <= POLICY.max_error for error in errors)
    return (
        f"{title}: answered alone {statistics.median(alone):.1%} "
        f"({min(alone):.1%} to {max(alone):.1%}), wrong {statistics.median(errors):.1%} "
        f"(at worst {max(errors):.1%}), within the bound in {held} of {len(runs)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.autonomy", description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--shuffles", type=int, default=100)
    options = parser.parse_args()
    lines = options.results.read_text("utf-8").splitlines()
    results = [CaseResult.model_validate_json(line) for line in lines]
    randoms = [Random(seed) for seed in range(options.shuffles)]
    print(describe("Shuffled", [replay(r.sample(results, len(results)), r) for r in randoms]))
    if any(not result.expect.articles for result in results):
        runs, quarter = [replay(shifted(results, r), r) for r in randoms], len(results) // 4
        print(describe("Shifted halfway", runs))
        for number in range(4):
            parts = [run[number * quarter : (number + 1) * quarter] for run in runs]
            print(describe(f"  quarter {number + 1}", parts))


if __name__ == "__main__":
    main()
