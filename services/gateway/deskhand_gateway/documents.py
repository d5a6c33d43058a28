"""The calls that add, change and delete the documents of a collection."""

from typing import Any

from fastapi import APIRouter, HTTPException, Response
from pydantic import create_model

from deskhand.contracts.documents import Article, Document
from deskhand.contracts.ids import new_id
from deskhand.contracts.text import Label, OptionalLabel
from deskhand.features.accounts import Scope
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand_gateway.access import By, requires_scope
from deskhand_gateway.views import Limit, Page, page_of


def document_routes(database: Database, kind: type[Document]) -> APIRouter:
    """Return the five routes of a collection. Ids may contain slashes."""
    name = kind.collection
    collection, editor = Collection(database, kind), DocumentEditor(database)
    writers = requires_scope(Scope.DOCUMENTS)
    readers = requires_scope(Scope.DOCUMENTS, Scope.REVIEW) if kind is Article else writers
    router = APIRouter(prefix=f"/{name}", tags=[name])
    page: Any = Page.__class_getitem__(kind)
    content: Any = create_model(f"{kind.__name__}Content", __base__=kind, id=(OptionalLabel, None))
    not_found = f"There is nothing with this id in {name}."

    async def store(document: Document, document_id: str, response: Response, by: str) -> Document:
        given = {field: getattr(document, field) for field in document.model_fields_set}
        document = kind(**given | {"id": document_id})
        response.status_code = 201 if await editor.put(document, by=by) else 200
        return await collection.get(document_id) or document

    @router.post(
        "", name=f"add_to_{name}", status_code=201, response_model=kind, openapi_extra=writers
    )
    async def add(request: content, response: Response, by: By) -> Document:
        """Store under the given id, replacing what has it (200), or under a new one."""
        return await store(request, request.id or new_id(), response, by)

    @router.get("", name=f"list_{name}", response_model=page, openapi_extra=readers)
    async def list_(limit: Limit = 50, cursor: OptionalLabel = None) -> Page[Document]:
        """List the documents in order of id."""
        return page_of(await collection.page(after=cursor, limit=limit + 1), limit)

    @router.get("/{id:path}", name=f"get_from_{name}", response_model=kind, openapi_extra=readers)
    async def get(id: Label) -> Document:
        if document := await collection.get(id):
            return document
        raise HTTPException(404, not_found)

    @router.put("/{id:path}", name=f"put_in_{name}", response_model=kind, openapi_extra=writers)
    async def put(id: Label, request: content, response: Response, by: By) -> Document:
        """Add (201) or replace (200). Searches see the change within seconds."""
        if request.id not in (None, id):
            raise HTTPException(422, "id: differs from the id in the path")
        return await store(request, id, response, by)

    @router.delete("/{id:path}", name=f"delete_from_{name}", status_code=204, openapi_extra=writers)
    async def delete(id: Label, by: By) -> None:
        if not await editor.delete(kind, id, by=by):
            raise HTTPException(404, not_found)

    return router
