"""Makes drafts. Whoever wrote the words, the verdict, action and citations are put in here."""

from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Draft
from deskhand.contracts.ids import order_citation
from deskhand.contracts.payloads import DraftReply
from deskhand.language.articles.quotation import excerpt_of
from deskhand.language.reply_templates import TEMPLATES, ReplyTemplate, impersonal


def from_template(task: DraftReply) -> Draft:
    evidence, letter = task.evidence, letter_for(task)
    statement = task.claim.statement if task.claim else None
    if evidence.source is Source.ORDER:
        return _draft(task, letter.of(statement or evidence.passages[0].text, None, None))
    if evidence.source is Source.HISTORY:
        quotation = impersonal(evidence.passages[evidence.best].text)
    else:
        quotation = excerpt_of(evidence).text
    return _draft(task, letter.around(quotation, evidence, statement))


def from_words(task: DraftReply, body: str) -> Draft:
    """`body` must be in the evidence's language."""
    statement = task.claim.statement if task.claim else None
    return _draft(task, letter_for(task).of(statement, body, task.evidence.url))


def letter_for(task: DraftReply) -> ReplyTemplate:
    return TEMPLATES.get(task.language or task.evidence.language, TEMPLATES["en"])


def _draft(task: DraftReply, text: str) -> Draft:
    evidence, claim = task.evidence, task.claim
    citations, languages = [evidence.id], {letter_for(task).language, evidence.language}
    if claim:
        citations.append(order_citation(claim.order.id))
        languages.add(claim.language)
    return Draft(
        text=text,
        citations=tuple(dict.fromkeys(citations)),
        language=evidence.language if len(languages) == 1 else None,
        action=claim.action if claim else None,
    )
