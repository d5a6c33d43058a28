import json

import pytest

UNKNOWN = f"/v1/tickets/{'0' * 32}"
JSON = {"Content-Type": "application/json"}


def assert_problem(response, status, cause):
    assert (response.status_code, response.json()["status"]) == (status, status)
    assert response.headers["Content-Type"] == "application/problem+json"
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b'{"body": "cut', 400, "not valid JSON"),
        (b"", 400, "empty"),
        (b'{"body": "\xff"}', 400, "parsing the body"),
        (b"[" * 100_000, 400, "parsing the body"),
        (b"[]", 422, "valid dictionary or object"),
        (b"{}", 422, 'Give it a "body", a "subject" or both'),
        (b'{"body": " \\n\\u0000", "subject": " "}', 422, "The ticket is empty"),
        (b'{"body": {}}', 422, "body: Input should be a valid string"),
        (b'{"body": "Hi", "customerId": "7"}', 422, "customerId"),
        (b'{"body": "Hi", "\\ud800": 1}', 422, ""),
        (json.dumps({"body": "x" * 300_001}).encode(), 422, "at most 300000"),
        (json.dumps({"body": "x" * 5_000_000}).encode(), 413, "4,194,304 bytes"),
    ],
    ids=lambda value: repr(value)[:30],
)
async def test_a_bad_ticket_is_refused_with_the_cause_and_nothing_is_stored(
    api, content, status, cause
):
    before = await api.json("GET", "/v1/tickets?limit=1")
    assert_problem(await api.post("/v1/tickets", content=content, headers=JSON), status, cause)
    after = await api.json("GET", "/v1/tickets?limit=1")
    assert [t["id"] for t in after["items"]] == [t["id"] for t in before["items"]]


async def test_a_form_post_is_told_which_header_it_lacks(api):
    response = await api.post("/v1/tickets", data={"body": "Hi"})
    assert_problem(response, 415, "Content-Type: application/json")


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("GET", UNKNOWN, None, 404, "no ticket"),
        ("GET", "/v1/tickets/%00", None, 404, "no ticket"),
        ("GET", f"{UNKNOWN}/trail", None, 404, "no ticket"),
        ("POST", f"{UNKNOWN}/messages", {"body": "Hi"}, 404, "no ticket"),
        ("POST", f"{UNKNOWN}/messages", {"body": " "}, 422, "The message is empty"),
        ("POST", f"{UNKNOWN}/review", {"decision": "close"}, 404, "no ticket"),
        ("POST", f"{UNKNOWN}/review", {"decision": "maybe"}, 422, "'approve', 'edit', 'close'"),
        ("POST", f"{UNKNOWN}/review", {"decision": "edit"}, 422, "reply: Field required"),
        ("GET", f"{UNKNOWN}?wait=61", None, 422, "wait"),
        ("GET", f"{UNKNOWN}?wait=nan", None, 422, "wait"),
        ("GET", "/v1/tickets?stage=lost", None, 422, "stage"),
        ("GET", "/v1/tickets?state=open", None, 422, "state"),
        ("GET", "/v1/tickets?cursor=x", None, 422, "cursor"),
        ("GET", "/v1/nothing", None, 404, "Not Found"),
    ],
)
async def test_a_bad_call_is_refused_with_the_cause(api, method, path, body, status, cause):
    assert_problem(await api.request(method, path, json=body), status, cause)


@pytest.mark.parametrize("authorization", ["", "Bearer wrong", "Basic dGVzdC1rZXk="])
async def test_every_call_needs_the_key(api, authorization):
    paths = (await api.json("GET", "/openapi.json"))["paths"]
    calls = [(method, path) for path in paths if path.startswith("/v1") for method in paths[path]]
    assert len(calls) >= 16
    for method, path in calls:
        response = await api.request(method, path, headers={"Authorization": authorization})
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("Where is\0 my parcel?\ud83d", "Where is my parcel?"),
        ("Error shows <order_id> and <script>x()</script>'; --",) * 2,
        ("长" * 300_000,) * 2,
    ],
    ids=["unstorable", "markup", "longest"],
)
async def test_awkward_text_is_kept_and_answered(api, sent, kept):
    content = json.dumps({"body": sent})
    ticket = await api.json("POST", "/v1/tickets?wait=30", content=content, headers=JSON)
    assert (ticket["body"], ticket["status"]) == (kept, "resolved")
