"""Has a language model write the body of a reply, and nothing else of it."""

import re
from functools import partial

from pydantic import JsonValue

from deskhand.contracts.base import Contract
from deskhand.contracts.cost import Meter
from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Candidate
from deskhand.contracts.payloads import DraftReply
from deskhand.contracts.text import clean
from deskhand.language.articles.quotation import excerpt_of
from deskhand.language.detect import language_of
from deskhand.language.reply_templates import impersonal
from deskhand.language.terms import length
from deskhand.llm import Llm, Prompt
from deskhand_reply.drafts import template_for
from deskhand_reply.omissions import find_omission

PROMPT = Prompt.beside(__file__, "reply.v1")
PROMPT_WITH_FACTS = PROMPT.followed_by(Prompt.beside(__file__, "customer_facts.v1"))
EVIDENCE_CHARACTERS = 6_000
"""Passages around those that a reply must have are sent while all fit in this."""
BODY_CHARACTERS = 6_000
FEWEST_WORDS = 12
"""A weak model may give only the title. That would pass every check, and help nobody."""
MODEL_DRAFTS = 2
"""After this many rejections the template is used, so that the last draft is the safest."""

_REASONING = re.compile(r"</?(?:think|thinking|thought|reasoning)>|\[/?THINK\]", re.IGNORECASE)


class Written(Contract):
    evidence_answers_the_ticket: bool
    body: str


def suits_a_model(task: DraftReply) -> bool:
    """Return whether a model should write this reply.

    An order's statement needs no more words, and a translation could not be checked.
    """
    return (
        len(task.rejections) < MODEL_DRAFTS
        and task.evidence.source is not Source.ORDER
        and task.evidence.language == template_for(task).language
    )


async def write(llm: Llm, task: DraftReply, meter: Meter) -> str | None:
    """Return the body, or None if the evidence does not answer the ticket.

    Raises what `Llm.ask` does.
    """
    data: dict[str, JsonValue] = {
        "ticket": task.inquiry.text,
        "evidence": _sections(task.evidence),
        "language": task.evidence.language,
    }
    if task.claim:
        data["order_statement"] = task.claim.statement
    if task.customer_facts:
        data["customer_facts"] = [str(fact) for fact in task.customer_facts]
    if task.rejections:
        last = task.rejections[-1]
        data["rejected_reply"] = last.text[:BODY_CHARACTERS]
        data["rejected_because"] = [reason[:500] for reason in last.reasons]
    prompt = PROMPT_WITH_FACTS if task.customer_facts else PROMPT
    written = await llm.ask(prompt, data, Written, meter, check=partial(_check, task))
    return str(clean(written.body)) if written.evidence_answers_the_ticket else None


def _check(task: DraftReply, written: Written) -> None:
    body = str(clean(written.body))
    if not written.evidence_answers_the_ticket or (task.claim and not body):
        return
    if _REASONING.search(body):
        raise ValueError("body: it must hold the reply alone, and none of your reasoning")
    if len(body) > BODY_CHARACTERS:
        raise ValueError(f"body: it must have {BODY_CHARACTERS} characters at most")
    evidence_words = length(task.evidence.passages[task.evidence.best].text)
    if not body or length(body) < min(FEWEST_WORDS, evidence_words / 2):
        raise ValueError("body: it is too short for the customer to act on")
    if language_of(body) != task.evidence.language:
        raise ValueError(f"body: it must be in the language {task.evidence.language!r}")
    if task.evidence.source is Source.ARTICLE and (
        problem := find_omission(body, excerpt_of(task.evidence))
    ):
        raise ValueError(f"body: {problem}")


def _sections(evidence: Candidate) -> list[JsonValue]:
    """Return the evidence for the prompt.

    Of a past ticket, only its resolution: the rest is another customer's.
    """
    passages, best, quoted = excerpt_of(evidence)
    if evidence.source is Source.HISTORY:
        return [{"text": impersonal(passages[best].text)}]
    kept, size = list(quoted), sum(len(passages[position].text) for position in quoted)
    for position in sorted(set(range(len(passages))) - set(quoted), key=lambda p: abs(p - best)):
        size += len(passages[position].text)
        if size <= EVIDENCE_CHARACTERS:
            kept.append(position)
    return [
        {"heading": passage.heading or evidence.title, "text": passage.text}
        for passage in (passages[position] for position in sorted(kept))
    ]
