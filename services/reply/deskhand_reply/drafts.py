"""Makes drafts. Whoever wrote the words, the verdict, action and citations are put in here."""

from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Draft
from deskhand.contracts.ids import order_citation
from deskhand.contracts.payloads import DraftReply
from deskhand.language.articles.quotation import excerpt_of
from deskhand.language.reply_templates import TEMPLATES, ReplyTemplate, impersonal


def from_template(task: DraftReply) -> Draft:
    """Return a draft that quotes the evidence."""
    evidence, template = task.evidence, template_for(task)
    statement = task.claim.statement if task.claim else None
    if evidence.source is Source.ORDER:
        return _draft(task, template.of(statement or evidence.passages[0].text, None, None))
    if evidence.source is Source.HISTORY:
        quotation = impersonal(evidence.passages[evidence.best].text)
    else:
        quotation = excerpt_of(evidence).text
    return _draft(task, template.around(quotation, evidence, statement))


def from_model_body(task: DraftReply, body: str) -> Draft:
    """Return a draft around a model's `body`, which must be in the evidence's language."""
    statement = task.claim.statement if task.claim else None
    return _draft(task, template_for(task).of(statement, body, task.evidence.url))


def template_for(task: DraftReply) -> ReplyTemplate:
    return TEMPLATES.get(task.language or task.evidence.language, TEMPLATES["en"])


def _draft(task: DraftReply, text: str) -> Draft:
    evidence, claim = task.evidence, task.claim
    citations, languages = [evidence.id], {template_for(task).language, evidence.language}
    if claim:
        citations.append(order_citation(claim.order.id))
        languages.add(claim.language)
    return Draft(
        text=text,
        citations=tuple(dict.fromkeys(citations)),
        language=evidence.language if len(languages) == 1 else None,
        action=claim.action if claim else None,
    )
