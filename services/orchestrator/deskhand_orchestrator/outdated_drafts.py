"""Finds the tickets whose draft quotes a document that has since been deleted or rewritten."""

from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime

from deskhand.contracts.documents import Article, PastTicket
from deskhand.contracts.enums import Source, Stage
from deskhand.contracts.facts import Candidate
from deskhand.contracts.ticket import TicketState
from deskhand.features.demo.content import CUSTOMER_OF_ORDER, is_demo_document
from deskhand.features.demo.state import holds_demo
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tickets import TicketFilter, find_tickets, load_tickets
from deskhand.language.articles.quotation import PlainArticle
from deskhand.language.terms import tokens
from deskhand_orchestrator.machine.system_events import has_unsent_draft, unsent_evidence

PAGE = 100

type Key = tuple[Source, str]


class OutdatedDrafts:
    """Checks drafts against the stored documents, with a query only after one has changed."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._collections: dict[Source, Collection[Article] | Collection[PastTicket]] = {
            Source.ARTICLE: Collection(database, Article),
            Source.HISTORY: Collection(database, PastTicket),
        }
        self._revisions: dict[Source, int] = {}
        self._current: dict[Key, str | None] = {}
        """The version of each quoted document that was found fit to quote."""
        self._started = datetime.now(UTC)
        self._forgotten = 0
        self._forgotten_at_last_check: int | None = None

    async def load(self) -> None:
        for source, collection in self._collections.items():
            self._revisions[source] = await collection.revision()

    async def changes(self) -> dict[Key, int]:
        """Return the documents that changed since those last given to `forget`, with revisions."""
        return {
            (source, key): revision
            for source, collection in self._collections.items()
            for key, revision in (await collection.changed(since=self._revisions[source])).items()
        }

    def forget(self, changes: dict[Key, int]) -> None:
        """Forget the checks of these documents.

        Call it between batches, so that a ticket is either checked again or in the queue.
        """
        for (source, key), revision in changes.items():
            self._revisions[source] = max(self._revisions[source], revision)
            if (source, key) in self._current:
                del self._current[source, key]
                self._forgotten += 1

    async def outdated(self, tickets: Iterable[TicketState]) -> set[str]:
        """Return the ids of those whose unsent draft must not be sent any more."""
        tickets = list(tickets)
        unchecked = [
            (ticket, evidence)
            for ticket in tickets
            if (evidence := unsent_evidence(ticket)) and not self._is_checked(ticket, evidence)
        ]
        outdated = {ticket.id for ticket in tickets if _has_draft_on_demo_order(ticket)}
        if outdated and await holds_demo(self._database):
            outdated.clear()
        for source, collection in self._collections.items():
            ours = [(t, evidence) for t, evidence in unchecked if evidence.source is source]
            seen = self._revisions[source]
            stored = await collection.find_all({e.id for _, e in ours}) if ours else {}
            for ticket, evidence in ours:
                # An id that was never stored is from a user's agent, with documents of its own.
                if evidence.id in stored and not self._holds(ticket, evidence, stored[evidence.id]):
                    outdated.add(ticket.id)
                elif seen == self._revisions[source]:
                    self._current[source, evidence.id] = evidence.version
                else:  # `forget` ran meanwhile, and what was read may be out of date already
                    self._forgotten += 1
        return outdated

    async def outdated_in_queue(self) -> AsyncIterator[set[str]]:
        """Yield the outdated tickets among those that wait for review, a page at a time.

        They are read at the start, and then only after a quoted document has changed.
        """
        if (forgotten := self._forgotten) == self._forgotten_at_last_check:
            return
        waiting, before = TicketFilter(stage=Stage.NEEDS_HUMAN), None
        while ids := await find_tickets(self._database, waiting, before=before, limit=PAGE):
            tickets = await load_tickets(self._database, ids)
            if outdated := await self.outdated(ticket for ticket, _ in tickets.values()):
                yield outdated
            before = ids[-1]
        self._forgotten_at_last_check = forgotten

    def _is_checked(self, ticket: TicketState, evidence: Candidate) -> bool:
        checked = self._current.get((evidence.source, evidence.id), "")
        return checked == evidence.version and not self._may_be_from_0_1(ticket, evidence)

    def _may_be_from_0_1(self, ticket: TicketState, evidence: Candidate) -> bool:
        """Return whether the evidence may be from Deskhand 0.1, which gave it no version."""
        return evidence.version is None and ticket.updated_at < self._started

    def _holds(
        self, ticket: TicketState, evidence: Candidate, document: Article | PastTicket | None
    ) -> bool:
        """Return whether the document still says what was quoted. An edit elsewhere is harmless."""
        if not isinstance(document, Article):
            if self._may_be_from_0_1(ticket, evidence):
                return False  # it still has the other customer's details
            return document is not None and evidence.version in (None, document.version)
        if not document.is_public:
            return False
        if self._may_be_from_0_1(ticket, evidence):
            return _has_the_words(document, evidence)
        return evidence.version in (None, document.version) or _has_the_passages(
            document, evidence, ticket.inquiry
        )


def _has_draft_on_demo_order(ticket: TicketState) -> bool:
    claim, question = ticket.context.claim, ticket.context.question
    if claim:
        return is_demo_document(claim.order) and has_unsent_draft(ticket)
    options = CUSTOMER_OF_ORDER.keys() & question.options if question else ()
    customers = {CUSTOMER_OF_ORDER[order_id] for order_id in options}
    return ticket.customer_id in customers and has_unsent_draft(ticket)


def _has_the_passages(article: Article, evidence: Candidate, question: str) -> bool:
    if (evidence.title, evidence.url) != (article.title, article.url):
        return False
    best = evidence.passages[evidence.best]
    excerpt = PlainArticle.of(article).excerpt_nearest(
        f"{best.heading or ''} {best.text}", question
    )
    return excerpt.passages == evidence.passages


def _has_the_words(article: Article, evidence: Candidate) -> bool:
    """Return whether they are there in order, however the article was cut into passages then."""
    words = iter(tokens(article.body))
    return all(word in words for word in tokens(evidence.passages[evidence.best].text))
