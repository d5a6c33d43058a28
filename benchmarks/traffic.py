"""The tickets that are sent, and what must come back."""

import itertools
import json
import secrets
from pathlib import Path
from typing import Any, Protocol

from benchmarks.workload import digest

type Json = dict[str, Any]
_FAULTS = ("step_failed", "out_of_time", "fallback_used")


class Traffic(Protocol):
    def request(self) -> Json: ...

    def check(self, request: Json, ticket: Json) -> None:
        """Raise AssertionError unless the ticket answers the request."""


class DigestTraffic:
    def request(self) -> Json:
        return {"body": secrets.token_hex(150), "customer_id": secrets.token_hex(8)}

    def check(self, request: Json, ticket: Json) -> None:
        intent = digest("intent", request["body"])
        assert ticket["reply"]["text"] == digest("reply", digest("knowledge", intent))
        assert ticket["similar"][0]["title"] == digest("history", intent)


class CaseTraffic:
    """Sends the cases of a folder, over and over. Their quality is `deskhand eval`'s to judge."""

    def __init__(self, folder: Path) -> None:
        lines = (folder / "cases.jsonl").read_text("utf-8").split("\n")
        self._bodies = itertools.cycle([json.loads(line)["body"] for line in lines if line])

    def request(self) -> Json:
        return {"body": next(self._bodies), "customer_id": secrets.token_hex(8)}

    def check(self, request: Json, ticket: Json) -> None:
        assert ticket["intent"]["confidence"] >= 0
        assert ticket.get("stage", "completed") in ("completed", "needs_human")
        assert ticket.get("handoff_reason") not in _FAULTS
