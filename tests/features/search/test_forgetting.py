"""A deleted past ticket leaves nothing in what the agents keep in memory."""

import pickle

import numpy as np

from deskhand.contracts.documents import PastTicket
from deskhand.features.search.change_feed import Update
from deskhand.features.search.index import Index
from deskhand_history.ticket_index import TicketIndex
from deskhand_intent.snapshot import ModelSnapshot
from deskhand_knowledge.precedents import Precedents
from tests.features.search.updates import similarities, update

OTHERS = [PastTicket(id=f"{n}", body=f"parcel {n}", intent=f"i{n % 2}") for n in range(24)]
HERS = PastTicket(id="hers", body="zorblat parcel", intent="i1", articles="a", resolution="zorblat")
DELETED = Update({HERS.id: None}, [])


def holds_her_text(view):
    return b"zorblat" in pickle.dumps(view)


def test_an_index_is_as_if_it_had_never_had_the_document(embedder):
    empty, texts = Index.empty(embedder.dimensions), ["zorblat parcel 3"]
    never = empty.updated(*update(embedder, OTHERS))

    def scores(index):
        return similarities(index, texts, embedder.embed(texts))

    hers = update(embedder, [HERS])
    settled = empty.updated([], [*update(embedder, OTHERS).entries, *hers.entries])
    for index in (settled, never.updated(*hers)):  # in the large segment, and in the small one
        assert np.array_equal(scores(index.updated(*DELETED)), scores(never))
        for view in (TicketIndex(index), Precedents(index)):
            assert (holds_her_text(view), holds_her_text(view.updated(DELETED))) == (True, False)


def test_the_classifier_stops_quoting_it_at_once_and_forgets_it_with_the_next_fit(embedder):
    def fitted(view):
        return ModelSnapshot(view.examples, view.new_fit(embedder))

    def shortlist(view):
        return str(view.classify([HERS.body], embedder.embed([HERS.body]))[0].shortlist)

    before = fitted(ModelSnapshot().updated(update(embedder, [*OTHERS[:6], HERS])))
    after = before.updated(DELETED)
    assert ("zorblat" in shortlist(before), "zorblat" in shortlist(after)) == (True, False)
    assert (before.has_lost, after.has_lost) == (False, True)
    assert (holds_her_text(before), holds_her_text(fitted(after))) == (True, False)
