"""Short drills on the native stack, run as `make drill` runs them."""

import re
import subprocess
import sys

import pytest

from deploy.native.compose import REPOSITORY

pytestmark = [pytest.mark.usefixtures("native", "embedder"), pytest.mark.timeout(600)]

ONE_OF_EACH_KIND = [
    *("kill-gateway", "kill-orchestrator-2", "restart-kafka", "restart-postgres"),
    *("freeze-orchestrator", "duplicate", "reorder", "corrupt"),
    *("kill-effects-before", "kill-effects-during", "kill-effects-after"),
]


def drill(*options):
    command = [sys.executable, "-m", "drills", "--seed=1", *options]
    result = subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True)
    print(result.stdout)
    return result


def test_no_ticket_comes_to_harm_under_any_kind_of_fault():
    result = drill("--tickets=440", "--faults", *ONE_OF_EACH_KIND)

    assert result.returncode == 0
    assert "Accepted: 443 tickets" in result.stdout
    assert "lost: 0\nstuck: 0\nanswered twice: 0\nillegal transitions: 0\n" in result.stdout
    assert "duplicate refunds: 0\nlost refunds: 0\n" in result.stdout
    assert re.search(r"Refunds: [1-9]\d+ made", result.stdout)
    assert sorted(re.findall(r"(?m)^(\S+) .* under way", result.stdout)) == sorted(ONE_OF_EACH_KIND)


def test_without_deduplication_the_drill_fails():
    result = drill("--tickets=60", "--no-dedup", "--faults", "duplicate")

    assert result.returncode == 1
    assert re.search(r"answered twice: [1-9]", result.stdout)
