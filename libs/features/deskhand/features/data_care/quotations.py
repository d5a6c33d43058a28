"""Redacts erased past tickets from another customer's ticket, with no I/O.

They get there as `similar` hits, as candidates, as drafts written from those, and as the replies
that reviewers made of the drafts. A reply that was sent loses only the sentences that it copied.

This works on JSON and goes by the shape of a value, so that it holds wherever the value is nested.
"""

from collections.abc import Container, Iterator, Mapping
from itertools import takewhile
from typing import Any

from deskhand.contracts.enums import Author, HandoffReason, Source
from deskhand.features.data_care.copied_text import ErasedText
from deskhand.infra.store.erased_tickets import ERASED

Node = dict[str, Any]

_TEXT_FIELDS = ("text", "body", "cleaned", "detail", "reasons", "findings")


def quotes_erased(value: Any, erased: Container[str]) -> bool:
    """Return whether a state or a message has anything left to redact."""
    return any(
        any(hit["id"] in erased for hit in _hits(node))
        or (_is_candidate(node, erased) and node["title"] != ERASED)
        for node in _nodes(value)
    )


def resolutions_in(value: Any, erased: Container[str], originals: Mapping[str, str]) -> set[str]:
    """Return the erased resolutions among a message's candidates, as offered and as stored."""
    candidates = [node for node in _nodes(value) if _is_candidate(node, erased)]
    offered = {passage["text"] for node in candidates for passage in node["passages"]}
    return offered.union(originals.get(node["id"], ERASED) for node in candidates) - {ERASED}


def customer_text(state: Node) -> str:
    """Return what a ticket's customer wrote before any reply, and what is said of their order."""
    first = takewhile(lambda message: message["author"] == Author.CUSTOMER, state["messages"])
    statements = (node["statement"] for node in _nodes(state) if node.get("statement"))
    return "\n".join([*(message["text"] for message in first), *statements])


def redact_copies(value: Any, erased: ErasedText) -> None:
    """Redact the copied sentences from every text in `value`, in place."""
    for node in _nodes(value):
        for name in _TEXT_FIELDS:
            if isinstance(texts := node.get(name), str):
                node[name] = erased.redact(texts)
            elif isinstance(texts, list):
                node[name] = [erased.redact(t) if isinstance(t, str) else t for t in texts]


def redact(state: Node, trail: list[Node], events: list[Node], erased: Container[str]) -> None:
    """Redact the hits, candidates and drafts from a ticket at rest, in place."""
    nodes = list(_nodes([state, trail, events]))
    for node in nodes:
        hits = _hits(node)
        hits[:] = [hit for hit in hits if hit["id"] not in erased]
        if _is_candidate(node, erased):
            node.update(title=ERASED, passages=[{"heading": None, "text": ERASED}], best=0)
    sources = {n["evidence"]["id"] for n in nodes if _is_candidate(n.get("evidence"), erased)}
    if sources:
        for node in _nodes([state, events]):
            if _cites(node.get("draft"), sources):
                node["draft"] = None  # so that nobody is offered the placeholder to send
        for node in nodes:
            _redact_drafting(node, sources)
        for message in trail:
            reply = message["payload"].get("reply")
            if _cites(reply, sources) and message["msg_id"] not in state["decided"]:
                reply["text"] = ERASED  # an approval that came too late, and sent nothing


def _redact_drafting(node: Node, sources: set[str]) -> None:
    """Redact the drafts from these sources, and their rejections.

    The reasons for a rejection quote the draft, and a hand-off quotes the reasons.
    """
    if _cites(node.get("draft"), sources):
        node["draft"]["text"] = ERASED
    for rejection in node.get("rejections", ()):
        rejection.update(text=ERASED, reasons=[ERASED])
    if node.get("kind") == "draft_rejected":
        node["reasons"] = [ERASED]
    if node.get("reason") == HandoffReason.DRAFT_REJECTED:
        node["detail"] = ERASED


def _hits(node: Node) -> list[Node]:
    """Return the node's hits among past tickets only: an article may have the same id.

    A case's `similar` has bare ids.
    """
    found = node.get("hits" if node.get("kind") == "similar_found" else "similar")
    return found if isinstance(found, list) and all(isinstance(h, dict) for h in found) else []


def _is_candidate(node: object, erased: Container[str]) -> bool:
    return (
        isinstance(node, dict)
        and "passages" in node
        and node.get("source") == Source.HISTORY
        and node["id"] in erased
    )


def _cites(draft: object, sources: set[str]) -> bool:
    return isinstance(draft, dict) and not sources.isdisjoint(draft.get("citations", ()))


def _nodes(value: Any) -> Iterator[Node]:
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
