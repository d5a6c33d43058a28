import uuid

import pytest

from tests.gateway.test_bad_input import assert_problem

pytestmark = pytest.mark.slow

PASSWORD = "a long enough password"


async def audited(api, **filters):
    entries = (await api.json("GET", "/v1/audit", params=filters))["items"]
    return [(entry["action"], entry["subject"]) for entry in reversed(entries)]


async def test_users_are_added_changed_and_deleted_in_the_callers_name(api, client_with):
    admin, name = await client_with("admin"), f"客服{uuid.uuid4().hex}"
    short = await admin.post("/v1/users", json={"name": name, "password": "tiny secret"})
    assert_problem(short, 422, "password: use from 12 to 256 characters")
    added = await admin.json("POST", "/v1/users", json={"name": name, "password": PASSWORD})
    assert added.keys() == {"name", "role", "disabled", "created_at"}
    changed = await admin.json("PATCH", f"/v1/users/{name}", json={"disabled": True})
    assert changed == added | {"disabled": True}
    assert changed in (await admin.json("GET", "/v1/users"))["items"]
    assert (await admin.delete(f"/v1/users/{name}")).status_code == 204
    assert_problem(await admin.patch(f"/v1/users/{name}", json={}), 404, "no user")
    assert await audited(api, by=f"key:{admin.issued['name']}") == [
        (f"user.{verb}", name) for verb in ("add", "change", "delete")
    ]


async def test_a_key_is_shown_once_and_refused_once_revoked(api, client_with):
    reviewer = await client_with("review")
    issued = dict(reviewer.issued)
    assert issued.pop("key").endswith(issued["hint"])
    assert issued in (await api.json("GET", "/v1/keys"))["items"]
    assert (await reviewer.get("/v1/tickets?limit=1")).is_success
    assert_problem(await reviewer.get("/v1/keys"), 403, "scope admin")
    await api.delete(f"/v1/keys/{issued['id']}")
    assert_problem(await reviewer.get("/v1/tickets"), 401, "revoked")


async def test_changes_to_documents_are_audited_and_the_log_is_paged(api, client_with):
    sync, id = await client_with("documents"), uuid.uuid4().hex
    for body in ("One", "One", "Two"):
        await sync.json("PUT", f"/v1/articles/{id}", json={"title": "Title", "body": body})
    await api.delete(f"/v1/articles/{id}")
    assert await audited(api, subject=id, by=f"key:{sync.issued['name']}") == [
        ("articles.add", id),
        ("articles.change", id),
    ]
    first = await api.json("GET", "/v1/audit", params={"subject": id, "limit": 2})
    assert first["items"][0]["by"] == "key:admin"
    assert await audited(api, subject=id, cursor=first["next_cursor"]) == [("articles.add", id)]
