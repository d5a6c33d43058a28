"""Knowledge gaps: groups of like tickets that no article answered."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sqlalchemy import select

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.model import Contract
from deskhand.contracts.payloads import ReviewerDecided
from deskhand.contracts.ticket import TicketState, summarise
from deskhand.contracts.vocabulary import HandoffReason
from deskhand.language.masking import mask
from deskhand.language.terms import HAN, search_terms, words
from deskhand.search.embedder import Embedder
from deskhand.search.vectors import Vectors, readable
from deskhand.store import Database
from deskhand.store.tables.orchestrator import trail
from deskhand.store.tickets import TicketFilter, find_tickets, load_tickets

MAX_QUESTIONS = 2_000
"""Time and memory grow with its square."""
QUESTION_LENGTH = 500
PAGE = 200
WEAK = 0.5
"""An article with less than an even chance of being the answer is none."""
ALIKE = 0.3
"""Groups are joined while their questions have this similarity, on average."""
LEXICAL_WEIGHT = 0.4
TERMS = 5
MOSTLY = 0.75
EXAMPLES = 3

_FAULTS = (
    HandoffReason.STEP_FAILED,
    HandoffReason.OUT_OF_TIME,
    HandoffReason.OVER_BUDGET,
    HandoffReason.MESSAGE_STORM,
)
_PAIR = re.compile(f"[{HAN}]{{2}}")
_WORD = re.compile(f"[{HAN}]+|[^\\W_{HAN}]+")


class Question(NamedTuple):
    ticket_id: str
    text: str


class Example(Contract):
    ticket_id: str
    summary: str


class Gap(Contract):
    size: int
    terms: tuple[str, ...]
    examples: tuple[Example, ...]
    """The most typical first."""


class Gaps(Contract):
    tickets: int
    """How many of the latest were read."""
    unanswered: int
    groups: tuple[Gap, ...]
    """The largest first. A question that is like no other is in none."""


async def find_gaps(database: Database, embedder: Embedder, *, last: int, top: int) -> Gaps:
    """Reads back through the `last` tickets, or until it has MAX_QUESTIONS. Writes nothing."""
    questions: list[Question] = []
    read, before = 0, None
    while limit := min(PAGE, last - read, MAX_QUESTIONS - len(questions)):
        ids = await find_tickets(database, TicketFilter(), before=before, limit=limit)
        if not ids:
            break
        stored = await load_tickets(database, ids)
        lacking = {key for key, (ticket, _) in stored.items() if _lacks_article(ticket)}
        questions += (
            Question(key, mask(stored[key].state.opening[:QUESTION_LENGTH]))
            for key in sorted(lacking - await _given_articles(database, lacking))
        )
        read, before = read + len(ids), ids[-1]
    groups = await asyncio.to_thread(group, questions, embedder, top=top)
    return Gaps(tickets=read, unanswered=len(questions), groups=groups)


async def _given_articles(database: Database, ids: set[str]) -> set[str]:
    """The tickets for which a reviewer named an article."""
    query = select(trail.c.envelope).where(
        database.among(trail.c.conversation_id, ids), trail.c.envelope.contains("reviewer_decided")
    )
    async with database.read() as connection:
        messages = map(Envelope.model_validate_json, await connection.scalars(query))
    return {
        message.conversation_id
        for message in messages
        if isinstance(message.payload, ReviewerDecided) and message.payload.articles
    }


def _lacks_article(ticket: TicketState) -> bool:
    """A reply settles it, by what it cites. Until there is one, the search's best guess does."""
    context = ticket.context
    if context.claim or context.question:  # a matter of the customer's orders
        return False
    if replies := ticket.answers:
        cited = {citation for reply in replies for citation in reply.citations}
        past = {hit.id for hit in context.similar} - {hit.id for hit in context.articles}
        return cited <= past
    searched = context.handoff is not None and context.handoff.reason not in _FAULTS
    return searched and all(hit.score < WEAK for hit in context.articles)


def group(questions: Sequence[Question], embedder: Embedder, *, top: int) -> tuple[Gap, ...]:
    """The `top` largest groups, by average linkage. Blocks while it computes."""
    texts = [question.text for question in questions]
    if len(texts) < 2:
        return ()
    similarity = _similarity(texts, embedder.embed(texts))
    tree = linkage(squareform(1 - similarity, checks=False), "average")
    labels = fcluster(tree, 1 - ALIKE, "distance")
    everywhere = Counter(term for text in texts for term in set(words(text)))
    gaps = []
    for label, size in Counter(labels).most_common(top):
        if size > 1:
            rows = np.flatnonzero(labels == label)
            typical = rows[np.argsort(-similarity[np.ix_(rows, rows)].sum(axis=1), kind="stable")]
            terms = _key_terms([texts[row] for row in rows], everywhere)
            examples = _examples([questions[row] for row in typical])
            gaps.append(Gap(size=size, terms=terms, examples=examples))
    return tuple(gaps)


def _similarity(texts: Sequence[str], vectors: Vectors) -> Vectors:
    """By words and meaning, or by words alone where the model cannot read a text.

    The root brings the words' cosine to about the range of the two together.
    """
    # With the whole text as one more term, no text is without any.
    weigh = TfidfVectorizer(
        analyzer=lambda text: search_terms(text) or [text], sublinear_tf=True, dtype=np.float32
    )
    terms = weigh.fit_transform(texts)
    lexical = (terms @ terms.T).toarray()
    hybrid = LEXICAL_WEIGHT * lexical + (1 - LEXICAL_WEIGHT) * (vectors @ vectors.T)
    both_read = np.outer(readable(vectors), readable(vectors))
    similarity: Vectors = np.where(both_read, hybrid, np.cbrt(lexical)).clip(0, 1)
    return similarity


def _key_terms(texts: Sequence[str], everywhere: Counter[str]) -> tuple[str, ...]:
    """Those that are common in these texts and rare in the others, as customers spell them."""
    here = Counter(term for text in texts for term in dict.fromkeys(words(text)))
    shared = [term for term, count in here.items() if count > 1]
    shared.sort(key=lambda term: -(here[term] ** 2) / everywhere[term] ** 0.5)
    written = Counter(word for text in texts for word in _WORD.findall(text.casefold()))
    spelling = {
        stems[0]: word
        for word, _ in reversed(written.most_common())
        if word.isascii() and len(stems := words(word)) == 1
    }
    terms: list[str] = []
    for term in (spelling.get(stem, stem) for stem in shared):
        if len(terms) < TERMS and len(term) > 1 and term not in ENGLISH_STOP_WORDS:
            terms = _with_pair(terms, term, texts) if _PAIR.fullmatch(term) else [*terms, term]
    return tuple(terms)


def _with_pair(terms: list[str], pair: str, texts: Sequence[str]) -> list[str]:
    """Two Chinese characters that mostly overlap a term either complete it or are no word.

    优惠 and 惠券 make 优惠券, but 机连 adds nothing to 耳机.
    """

    def mostly(part: str, whole: str) -> bool:
        return sum(whole in text for text in texts) >= MOSTLY * sum(part in text for text in texts)

    for term in terms:
        for whole in (term, term + pair[1], pair[0] + term):
            if pair in whole and mostly(pair, whole):
                return [whole if t == term and mostly(term, whole) else t for t in terms]
    return [*terms, pair]


def _examples(questions: Sequence[Question]) -> tuple[Example, ...]:
    distinct: dict[str, Example] = {}
    for key, text in questions:
        summary = summarise(None, text)
        distinct.setdefault(summary.casefold(), Example(ticket_id=key, summary=summary))
    return tuple(distinct.values())[:EXAMPLES]
