"""Walks every route of every service, each mounted alone as `deskhand serve` does."""

import re
import time
from contextlib import asynccontextmanager
from itertools import product

import httpx
import pytest

from deskhand.accounts import ApiKeys, NewKey, NewUser, Scope, Sessions, Users
from deskhand.cli.services import BUILT_IN, service_class
from deskhand.helpdesks import connectors
from deskhand.services.review.access import SESSION_COOKIE
from deskhand.shell import Runtime
from deskhand.shell.host import Host
from deskhand.store.migrations import migrate
from tests.gateway.routes import calls, filled
from tests.harness import KEY, Deployment

HEALTH = {("GET", "/healthz"), ("GET", "/readyz"), ("GET", "/metrics")}
DESCRIPTION = {("GET", "/openapi.json"), ("GET", "/docs"), ("GET", "/docs/oauth2-redirect")}
OPEN = HEALTH | DESCRIPTION | {("*", "/static-offline-docs")}
LOGIN = {("GET", "/console/login"), ("POST", "/console/login"), ("*", "/console/static")}

TICKET = r"GET /v1/tickets/{id}(/events)?"
ALLOWED = {
    Scope.SUBMIT: rf"{TICKET}|POST /v1/tickets(/bulk|/{{id}}/messages|/{{id}}/feedback)?",
    Scope.REVIEW: rf"{TICKET}|GET /v1/(tickets|tickets/{{id}}/trail|findings|articles.*)"
    r"|POST /v1/tickets/{id}/(review|take-over)",
    Scope.DOCUMENTS: r"\w+ /v1/(articles|history|cases|orders)(/{id:path})?",
    Scope.ADMIN: ".*",
}
REVIEWERS_FORMS = r"/console/(tickets/.*|findings/.*|password|logout)"

NEVER_CALLED = {"url": "https://helpdesk.invalid", "token": "token", "secret": "s" * 16}
HELPDESKS = {"chatwoot": NEVER_CALLED | {"account_id": 1}, "zammad": NEVER_CALLED}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    deployment = Deployment({"data_dir": tmp_path_factory.mktemp("data")})

    @asynccontextmanager
    async def mounted(service):
        runtime = Runtime(deployment.settings(helpdesks=HELPDESKS))
        await migrate(runtime.database)
        app = Host(runtime, [service_class(service)]).app
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://deskhand"
        ) as client:
            client.runtime, client.calls = runtime, calls(app)
            yield client
        await runtime.close()

    return mounted


async def is_refused(client, method, path, **options):
    if method == "*":
        return False
    response = await client.request(method, filled(path), follow_redirects=True, **options)
    return response.status_code == 401 or (
        bool(response.history) and response.url.path == "/console/login"
    )


@pytest.mark.parametrize("service", BUILT_IN)
async def test_only_health_login_static_files_and_the_description_are_open(alone, service):
    forged = {"Authorization": "Bearer dh_wrong", "Cookie": f"{SESSION_COOKIE}=wrong"}
    async with alone(service) as client:
        for headers in ({}, forged):
            open_ = {c for c in client.calls if not await is_refused(client, *c, headers=headers)}
            assert open_ - (LOGIN if service == "review" else set()) == OPEN


async def test_a_helpdesks_hook_takes_no_call_without_its_signature(alone):
    forged = {
        "X-Chatwoot-Timestamp": str(int(time.time())),
        "X-Chatwoot-Signature": "sha256=",
        "X-Hub-Signature": "sha1=",
    }
    async with alone("gateway") as client:
        helpdesks = connectors(client.runtime.settings.helpdesks)
        assert {helpdesk.name for helpdesk in helpdesks} == HELPDESKS.keys()
        for name, headers in product(HELPDESKS, ({}, forged, {"Authorization": f"Bearer {KEY}"})):
            assert await is_refused(client, "POST", f"/hooks/{name}", headers=headers, json={})


@pytest.mark.parametrize("scope", Scope)
async def test_a_key_may_make_the_calls_of_its_scope_and_no_others(alone, scope):
    async with alone("gateway") as client:
        keys = ApiKeys(client.runtime.database, client.runtime.settings)
        issued = await keys.issue(NewKey(name="test", scopes=[scope]), by="test")
        client.headers["Authorization"] = f"Bearer {issued.key}"
        api = [call for call in client.calls if call[1].startswith("/v1/")]
        statuses = {
            call: (await client.request(call[0], filled(call[1]))).status_code for call in api
        }
    forbidden = {call for call in api if not re.fullmatch(ALLOWED[scope], " ".join(call))}
    assert {call for call in api if statuses[call] in (401, 403)} == forbidden
    assert len(api) - len(forbidden) >= 6


async def test_a_console_form_needs_its_token_and_most_need_an_admin(alone):
    async with alone("review") as client:
        database, password = client.runtime.database, "a long enough password"
        await Users(database).add(NewUser(name="day-shift", password=password), by="test")
        session = await Sessions(database).sign_in("day-shift", password, address="here")
        forms = [call for call in client.calls if call[0] != "GET" and call not in OPEN | LOGIN]
        assert len(forms) >= 4
        for method, path in forms:
            assert await is_refused(
                client, method, path, headers={"Authorization": f"Bearer {KEY}"}
            )
            headers = {"Cookie": f"{SESSION_COOKIE}={session.token}"}
            response = await client.request(method, filled(path), headers=headers)
            assert response.status_code == 403, path
            if not re.fullmatch(REVIEWERS_FORMS, path):
                form = {"form_token": session.csrf_token}
                response = await client.request(method, filled(path), headers=headers, data=form)
                assert response.status_code == 403, path
