"""Asks a language model for the faults that rules cannot see."""

from typing import Annotated

from pydantic import Field, JsonValue

from deskhand.contracts.base import Contract
from deskhand.contracts.cost import Meter
from deskhand.contracts.payloads import CheckDraft
from deskhand.llm import Llm, Prompt
from deskhand_compliance.evidence import evidence_of

PROMPT = Prompt.beside(__file__, "compliance.v1")
PROMPT_WITH_FACTS = PROMPT.followed_by(Prompt.beside(__file__, "customer_facts.v1"))


class DraftFault(Contract):
    quote: Annotated[str, Field(min_length=1, max_length=500)]
    why: Annotated[str, Field(min_length=1, max_length=500)]


class ModelVerdict(Contract):
    faults: Annotated[tuple[DraftFault, ...], Field(max_length=5)]


async def model_faults(llm: Llm, task: CheckDraft, meter: Meter) -> tuple[str, ...]:
    """Return the faults that the model finds.

    A fault counts only if it quotes the draft. Raises NoAnswer or OverBudget.
    """

    def quotes_the_draft(verdict: ModelVerdict) -> None:
        if any(fault.quote not in task.draft.text for fault in verdict.faults):
            raise ValueError("each quote must be copied exactly from the draft")

    data: dict[str, JsonValue] = {
        "question": task.inquiry.text,
        "evidence": evidence_of(task.evidence).text,
        "evidence_url": task.evidence.url,
        "order_statement": task.claim.statement if task.claim else None,
        "draft": task.draft.text,
    }
    if task.customer_facts:
        data["customer_facts"] = [str(fact) for fact in task.customer_facts]
    prompt = PROMPT_WITH_FACTS if task.customer_facts else PROMPT
    verdict = await llm.ask(prompt, data, ModelVerdict, meter, check=quotes_the_draft)
    return tuple(f"A model objects to “{fault.quote}”: {fault.why}" for fault in verdict.faults)
