"""Prometheus metrics of tickets and agents, counted once their transaction has committed."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram

from deskhand.contracts.enums import Author, Stage, Status
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import StepRemedied, TicketRested
from deskhand.contracts.ticket import TicketState

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900)


class Metrics:
    """The orchestrator's Prometheus counters and histograms."""

    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"deskhand_{name}", text, labels, registry=registry)

        def histogram(name: str, text: str, *labels: str) -> Histogram:
            return Histogram(f"deskhand_{name}", text, labels, registry=registry, buckets=SECONDS)

        by_agent = histogram("agent_seconds", "From a task to its answer.", "agent")
        self.agent_seconds = cache(by_agent.labels)
        self._agent_errors = counter("agent_errors", "Tasks with no answer.", "agent", "cause")
        self._remedies = counter("remedies", "Retries and fallbacks.", "step", "remedy")
        self._outcomes = counter("outcomes", "Tickets that came to rest.", "outcome")
        self._handoffs = counter("handoffs", "Tickets given to a person.", "reason")
        self._ticket_seconds = histogram("ticket_seconds", "From a message to a reply or a person.")

    def count(self, message: Envelope, ticket: TicketState) -> None:
        """Count the retries, outcomes and hand-offs that a published message reports."""
        if message.reply_by:  # most are tasks, and matching a model is slow
            return
        match message.payload:
            case StepRemedied(step=step, agent=agent, cause=cause, remedy=remedy):
                self._remedies.labels(step, remedy).inc()
                self._agent_errors.labels(agent or "", cause).inc()
            case TicketRested(status=Status.CLOSED) if ticket.answers and not ticket.exchange:
                pass  # after the customer's silence: it was counted when it was answered
            case TicketRested(handoff=handoff, stage=stage) if not ticket.expect:
                reply = ticket.context.reply
                outcome = "closed" if not reply else "automatic" if reply.automatic else "reviewed"
                if stage is not Stage.COMPLETED:
                    outcome = "handed_off" if handoff else "asked_customer"
                self._outcomes.labels(outcome).inc()
                if handoff:
                    self._handoffs.labels(handoff.reason).inc()
                if handoff or outcome == "automatic":
                    asked = max(m.at for m in ticket.messages if m.author is Author.CUSTOMER)
                    self._ticket_seconds.observe((message.timestamp - asked).total_seconds())
