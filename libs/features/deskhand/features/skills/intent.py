"""The skill that says what a ticket is about."""

from typing import override

from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import Inquiry, Intent
from deskhand.contracts.payloads import ClassifyIntent, IntentClassified
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.transitions import Trigger
from deskhand.features.skills.declaration import SkillDeclaration, TaskInputs
from deskhand.infra.settings import Policy

RULE_CONFIDENCE = 0.5


class ClassifyIntentSkill(SkillDeclaration[IntentClassified]):
    name = Skill.CLASSIFY_INTENT
    task = ClassifyIntent
    writes = ("intent", "language")

    @override
    def build_task(self, ticket: TicketState, inputs: TaskInputs) -> ClassifyIntent:
        inquiry = Inquiry(text=ticket.inquiry, customer_id=None)
        return ClassifyIntent(attempt=inputs.attempt, inquiry=inquiry)

    @override
    def record(
        self, ticket: TicketState, answer: IntentClassified, agent: str, method: str | None
    ) -> None:
        ticket.move(Trigger.INTENT_FOUND)
        ticket.context.intent, ticket.context.language = answer.intent, answer.language

    @override
    def fallback(self, ticket: TicketState, policy: Policy) -> IntentClassified:
        """Return the first intent with one of its `intent_rules` phrases in the ticket."""
        text = ticket.inquiry.casefold()
        for label, phrases in policy.intent_rules.items():
            if any(phrase.casefold() in text for phrase in phrases):
                intent = Intent(label=label, confidence=RULE_CONFIDENCE)
                return IntentClassified(intent=intent, language=None)
        return IntentClassified(intent=Intent(label=None, confidence=0), language=None)
