import pytest

CONTENT = {
    "articles": {"title": "Returns", "body": "Within 30 days."},
    "history": {"body": "Can I return it?", "intent": "return"},
}


@pytest.mark.parametrize("collection", CONTENT)
async def test_a_document_is_added_changed_and_deleted(api, collection):
    path, content = f"/v1/{collection}/help/退货", CONTENT[collection]
    assert (await api.put(path, json=content)).status_code == 201
    assert (await api.put(path, json=content | {"body": "New"})).status_code == 200
    stored = await api.json("GET", path)
    assert (stored["id"], stored["body"]) == ("help/退货", "New")
    assert (await api.delete(path)).status_code == 204
    assert (await api.get(path)).status_code == (await api.delete(path)).status_code == 404


@pytest.mark.parametrize("collection", CONTENT)
async def test_documents_get_an_id_if_they_have_none_and_are_listed_in_pages(api, collection):
    path = f"/v1/{collection}"
    added = [await api.json("POST", path, json=CONTENT[collection]) for _ in range(3)]
    first = await api.json("GET", path, params={"limit": 2})
    rest = await api.json("GET", path, params={"cursor": first["next_cursor"]})
    assert (first["items"] + rest["items"], rest["next_cursor"]) == (added, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [({"body": "No title"}, "title: Field required"), (CONTENT["articles"] | {"id": "b"}, "id:")],
)
async def test_a_bad_document_is_refused_with_the_field(api, content, cause):
    response = await api.put("/v1/articles/a", json=content)
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
