"""A folder of cases, with the documents that they are to be answered from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.documents import Article, Case, Document, Order, PastTicket, TicketDocument
from deskhand.features.importer import BadFile, read_documents
from deskhand.features.tickets.requests import NewTicket

LAYOUT = "cases.jsonl, and any of articles.jsonl, history.jsonl and orders.jsonl"
EXAMPLE = '{"id": "c1", "body": "…", "expect": {"intent": "refund", "articles": ["returns"]}}'


@dataclass(frozen=True)
class Dataset:
    name: str
    cases: Sequence[Case]
    articles: Sequence[Article] = ()
    history: Sequence[PastTicket] = ()
    orders: Sequence[Order] = ()

    def warnings(self) -> Iterator[str]:
        """Yield what would make the figures look better or worse than they are."""
        seen = {_wording(ticket) for ticket in self.history}
        first = {_wording(case): case for case in reversed(self.cases)}
        articles, history = {a.id for a in self.articles}, {t.id for t in self.history}
        intents = {None, *(ticket.intent for ticket in self.history)}
        suspects = {
            "Cases whose text is also in the history, which flatters the figures": [
                case for case in self.cases if _wording(case) in seen
            ],
            "Cases that repeat another, whose review can give their answer away": [
                case for case in self.cases if first[_wording(case)] is not case
            ],
            "Cases that expect an intent which no past ticket has": [
                case for case in self.cases if case.expect.intent not in intents
            ],
            "Cases that expect an article which is not in articles.jsonl": [
                case for case in self.cases if not articles.issuperset(case.expect.articles)
            ],
            "Cases that expect a past ticket which is not in history.jsonl": [
                case for case in self.cases if not history.issuperset(case.expect.similar)
            ],
        }
        if not self.articles and not self.history:
            yield "There is neither articles.jsonl nor history.jsonl to answer from."
        for doubt, cases in suspects.items():
            if cases:
                examples = ", ".join(repr(case.id) for case in cases[:3])
                yield f"{doubt}: {len(cases):,} of {len(self.cases):,}, such as {examples}."


def read_dataset(folder: Path) -> Dataset:
    """Read a folder of cases and documents. Raises BadFile."""
    if not folder.is_dir():
        raise BadFile(f"{folder} is not a folder. Give one that has {LAYOUT}.")
    try:
        cases = _read(folder, Case)
    except BadFile as error:
        raise BadFile(f"{error}\nA case looks like {EXAMPLE}") from None
    if not cases:
        raise BadFile(f"{folder} has no cases.jsonl. It needs {LAYOUT}.")
    for case in cases:
        try:
            as_request(case)
        except ValidationError as error:
            where = f"{folder / 'cases.jsonl'}, case {case.id!r}"
            raise BadFile(f"{where}: {describe_errors(error.errors())}") from None
    return Dataset(
        name=folder.resolve().name,
        cases=cases,
        articles=_read(folder, Article),
        history=_read(folder, PastTicket),
        orders=_read(folder, Order),
    )


def as_request(case: Case) -> NewTicket:
    """Return what the customer would send. The agents never see `expect`."""
    return NewTicket(body=case.body, subject=case.subject, customer_id=case.owner)


def _read[D: Document](folder: Path, kind: type[D]) -> Sequence[D]:
    path = folder / f"{kind.collection}.jsonl"
    return read_documents(path, kind).documents if path.exists() else ()


def _wording(question: TicketDocument) -> str:
    return " ".join(question.text.casefold().split())
