"""Lets an agent declare a skill of its own, with a typed task and a typed answer.

Those classes stay in the agent's process. On the bus they are `FindFacts` and `FactsFound`, which
every service can read without the agent's package.
"""

from typing import ClassVar, Self

from pydantic import JsonValue, ValidationError

from deskhand.contracts.facts import CustomerFact
from deskhand.contracts.payloads import FactsFound, FindFacts, Statement, Task
from deskhand.contracts.text import clean

TASK_FIELDS = ("customer_id", "text", "language", "intent", "attempt")
"""The fields of a `LookupTask` that are filled from the ticket."""


class LookupAnswer(Statement):
    """What a lookup found. Each field that is not null or empty becomes one labelled fact.

    The label is the field's `title`, or else its name. A reply may tell any fact to the customer.
    """

    def to_payload(self, skill: str) -> FactsFound:
        """Return the answer as it travels. Raises ValueError, which names a field too long."""
        values, facts = self.model_dump(mode="json", by_alias=False), []
        for name, field in type(self).model_fields.items():
            if value := _as_text(values.get(name)):
                label = field.title or name.replace("_", " ").capitalize()
                try:
                    facts.append(CustomerFact(skill=skill, name=name, label=label, value=value))
                except ValidationError as error:
                    raise ValueError(f"{name}: {error.errors()[0]['msg']}") from None
        return FactsFound(facts=tuple(facts))


class LookupTask(Task):
    """Declares a skill. Subclass it with `skill`, `answers` and the fields that the agent needs.

    The fields are among `customer_id`, `text`, `language` and `intent`, which are strings. If the
    ticket lacks one that may not be null, the agent is not called and the step finds no facts.
    """

    skill: ClassVar[str]
    """The name by which a plan's step asks for it."""

    @classmethod
    def from_payload(cls, task: FindFacts) -> Self | None:
        """Return the typed task, or None if the ticket lacks a field. Raises ValidationError."""
        known = {
            "customer_id": task.inquiry.customer_id,
            "text": task.inquiry.text,
            "language": task.language,
            "intent": task.intent.label if task.intent else None,
            "attempt": task.attempt,
        }
        values = {
            name: known[name]
            for name, field in cls.model_fields.items()
            if name in known and (known[name] is not None or field.is_required())
        }
        try:
            return cls.model_validate(values, by_name=True)
        except ValidationError as error:
            if any(fault["input"] is None for fault in error.errors()):
                return None
            raise


def _as_text(value: JsonValue) -> str:
    """Return a JSON value as one line that a person can read."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(filter(None, map(_as_text, value)))
        case dict():
            parts = ((key, _as_text(inner)) for key, inner in value.items())
            return "; ".join(f"{_as_text(key)}: {text}" for key, text in parts if text)
    return " ".join(str(clean(str(value))).split())
