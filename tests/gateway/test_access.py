"""Walks every route of every service, each mounted alone as `deskhand serve` does."""

import re
import time
from contextlib import asynccontextmanager
from itertools import product

import httpx
import pytest

from deskhand.cli.service_loader import BUILT_IN, service_class
from deskhand.features.accounts import ApiKeys, NewKey, NewUser, Scope, Sessions, Users
from deskhand.features.helpdesks import connectors
from deskhand.infra.store.migrations import migrate
from deskhand.shell import Runtime
from deskhand.shell.host import Host
from deskhand_review.web.access import SESSION_COOKIE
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
REVIEWERS_FORMS = r"/console/(tickets/.*|findings/.*|articles/.*|try|password|logout)"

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


@pytest.fixture(scope="module")
async def gateway(alone):
    async with alone("gateway") as client:
        yield client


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


async def test_a_helpdesks_hook_takes_no_call_without_its_signature(gateway):
    forged = {
        "X-Chatwoot-Timestamp": str(int(time.time())),
        "X-Chatwoot-Signature": "sha256=",
        "X-Hub-Signature": "sha1=",
    }
    helpdesks = connectors(gateway.runtime.settings.helpdesks)
    assert {helpdesk.name for helpdesk in helpdesks} == HELPDESKS.keys()
    for name, headers in product(HELPDESKS, ({}, forged, {"Authorization": f"Bearer {KEY}"})):
        assert await is_refused(gateway, "POST", f"/hooks/{name}", headers=headers, json={})


@pytest.mark.parametrize("scope", Scope)
async def test_a_key_may_make_the_calls_of_its_scope_and_no_others(gateway, scope):
    keys = ApiKeys(gateway.runtime.database, gateway.runtime.settings)
    issued = await keys.issue(NewKey(name="test", scopes=[scope]), by="test")
    headers = {"Authorization": f"Bearer {issued.key}"}
    api = [call for call in gateway.calls if call[1].startswith("/v1/")]
    refused = {
        (method, path)
        for method, path in api
        if (await gateway.request(method, filled(path), headers=headers)).status_code in (401, 403)
    }
    forbidden = {call for call in api if not re.fullmatch(ALLOWED[scope], " ".join(call))}
    assert refused == forbidden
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
