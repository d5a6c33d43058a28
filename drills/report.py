"""What a drill found."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from drills.checker import Finding, Harm
from drills.database import StoredTicket
from drills.record import Conversation

EXAMPLES = 5


@dataclass(frozen=True, kw_only=True)
class Report:
    told: Sequence[Conversation]
    stored: Mapping[str, StoredTicket]
    retries: Counter[str]
    refunds: int
    findings: Sequence[Finding]
    complaints: Sequence[str]
    """What went wrong besides: a fault that misfired, a crash, an answer outside the contract."""

    @property
    def passed(self) -> bool:
        return not (self.findings or self.complaints)

    def lines(self) -> Iterator[str]:
        messages = sum(len(conversation.messages) for conversation in self.told)
        verdicts = Counter(d.verdict.name.lower() for told in self.told for d in told.decisions)
        outcomes = Counter((t.stage, t.handoff_reason or "") for t in self.stored.values())
        yield f"Accepted: {len(self.told):,} tickets, {messages:,} messages"
        yield f"Decisions: {_tally(verdicts)}"
        claims = sum(conversation.refund is not None for conversation in self.told)
        yield f"Refunds: {self.refunds:,} made, for {claims:,} tickets that wanted one"
        yield f"Retries: {_tally(self.retries)}"
        yield "\nOutcomes, by stage and hand-off reason"
        for (stage, reason), count in outcomes.most_common():
            yield f"{count:8,}  {stage:12} {reason}".rstrip()
        yield ""
        for harm in Harm:
            found = [finding for finding in self.findings if finding.harm is harm]
            yield f"{harm}: {len(found)}"
            yield from (f"    {key}: {detail}" for key, _, detail in found[:EXAMPLES])
        if self.complaints:
            yield f"other failures: {len(self.complaints)}"
            yield from (f"    {complaint}" for complaint in self.complaints[:EXAMPLES])


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common()) or "none"
