"""The report of a drill."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from drills.checker import Finding, Violation
from drills.client_log import Conversation
from drills.database import StoredTicket

EXAMPLES = 5


@dataclass(frozen=True, kw_only=True)
class Report:
    observed: Sequence[Conversation]
    stored: Mapping[str, StoredTicket]
    retries: Counter[str]
    refunds: int
    findings: Sequence[Finding]
    errors: Sequence[str]
    """What went wrong besides: a fault with no effect, a crash, an answer outside the contract."""

    @property
    def passed(self) -> bool:
        return not (self.findings or self.errors)

    def lines(self) -> Iterator[str]:
        messages = sum(len(conversation.messages) for conversation in self.observed)
        verdicts = Counter(
            d.verdict.name.lower() for observed in self.observed for d in observed.decisions
        )
        outcomes = Counter((t.stage, t.handoff_reason or "") for t in self.stored.values())
        yield f"Accepted: {len(self.observed):,} tickets, {messages:,} messages"
        yield f"Decisions: {_tally(verdicts)}"
        claims = sum(conversation.refund is not None for conversation in self.observed)
        yield f"Refunds: {self.refunds:,} made, for {claims:,} tickets that wanted one"
        yield f"Retries: {_tally(self.retries)}"
        yield "\nOutcomes, by stage and hand-off reason"
        for (stage, reason), count in outcomes.most_common():
            yield f"{count:8,}  {stage:12} {reason}".rstrip()
        yield ""
        for violation in Violation:
            found = [finding for finding in self.findings if finding.violation is violation]
            yield f"{violation}: {len(found)}"
            yield from (f"    {key}: {detail}" for key, _, detail in found[:EXAMPLES])
        if self.errors:
            yield f"other failures: {len(self.errors)}"
            yield from (f"    {error}" for error in self.errors[:EXAMPLES])


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common()) or "none"
