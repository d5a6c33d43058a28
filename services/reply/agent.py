"""Drafts replies."""

import asyncio
from collections.abc import Sequence

from deskhand.contracts.facts import Draft
from deskhand.contracts.payloads import DraftReply, ReplyDrafted
from deskhand.contracts.vocabulary import Source
from deskhand.services.reply.excerpt import excerpt
from deskhand.services.reply.letter import LETTERS, impersonal
from deskhand.shell import Agent, Job


class ReplyAgent(Agent[DraftReply]):
    name = "reply"
    tasks = (DraftReply,)
    fit = 0.8  # so that a user's own writer is preferred

    async def execute(self, jobs: Sequence[Job[DraftReply]]) -> list[ReplyDrafted]:
        return await asyncio.to_thread(lambda: [ReplyDrafted(draft=draft(j.task)) for j in jobs])


def draft(task: DraftReply) -> Draft:
    evidence = task.evidence
    letter = LETTERS.get(task.language or evidence.language, LETTERS["en"])
    if evidence.source is Source.HISTORY:
        quotation = impersonal(evidence.passages[evidence.best].text)
    else:
        quotation = excerpt(evidence.passages, evidence.best, task.inquiry.text, evidence.url)
    return Draft(
        text=letter.around(quotation, evidence),
        citations=(evidence.id,),
        language=letter.language if letter.language == evidence.language else None,
    )
