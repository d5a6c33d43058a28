"""Drafts replies: with the primary model, else the backup, else the template."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import override

from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.facts import Draft
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import DraftReply, Failed, ReplyDrafted
from deskhand.llm import Llm, NoAnswer, OverBudget
from deskhand.shell import Agent, Job, Later, Runtime
from deskhand_reply.drafts import from_model_body, from_template
from deskhand_reply.writer import suits_a_model, write


class ReplyAgent(Agent[DraftReply]):
    """Drafts a reply from the winning evidence."""

    name = "reply"
    tasks = (DraftReply,)
    fit = 0.8  # so that a user's own writer is preferred

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._llm = Llm.for_agent(self.name, runtime.settings.llm, runtime.database)

    @override
    async def execute(self, jobs: Sequence[Job[DraftReply]]) -> list[ReplyDrafted | Later]:
        return await asyncio.to_thread(lambda: [self._begin(job) for job in jobs])

    def _begin(self, job: Job[DraftReply]) -> ReplyDrafted | Later:
        if self._llm and suits_a_model(job.task):
            return Later(partial(self._with_a_model, self._llm, job))
        return self._quote(job.task)

    async def _with_a_model(self, llm: Llm, job: Job[DraftReply]) -> ReplyDrafted | Failed:
        try:
            body = await write(llm, job.task, job.meter)
        except OverBudget as spent:
            return spent.failure
        except NoAnswer:
            return await asyncio.to_thread(self._quote, job.task)
        if body is None:  # a template could be sent unseen, and would not answer either
            detail = "the model finds that the evidence does not answer the ticket"
            return Failed(code=ErrorCode.DECLINED, detail=detail)
        return self._propose(from_model_body(job.task, body))

    def _quote(self, task: DraftReply) -> ReplyDrafted:
        draft = self._propose(from_template(task)).draft
        return ReplyDrafted(draft=draft, quotation_digest=derive_id(draft.text))

    def _propose(self, draft: Draft) -> ReplyDrafted:
        """Return the draft with the phrases that the operator requires at its end."""
        required = self.runtime.settings.compliance.required_phrases.get(draft.language or "", ())
        text = "\n\n".join((draft.text, *(line for line in required if line not in draft.text)))
        return ReplyDrafted(draft=draft.model_copy(update={"text": text}))
