"""No request that the OpenAPI document suggests gets a 5xx. docs/api.md has a deeper run."""

import asyncio

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from tests.gateway.routes import calls, filled
from tests.harness import KEY, Deployment
from tests.scripted import EVERYONE

EXAMPLES = 3


def fuzz(url, ticket_id):
    """Gives the statuses of each call."""
    statuses = {}
    with requests.Session() as session:
        session.trust_env = False
        for result in schemathesis.openapi.from_url(f"{url}/openapi.json").get_all_operations():
            operation = result.ok()
            seen = statuses[operation.label] = set()
            fuzz_call(operation, session, ticket_id, seen)
    return statuses


def fuzz_call(operation, session, ticket_id, seen):
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=[*HealthCheck])
    @given(operation.as_strategy())
    def call(case):
        if operation.path.startswith("/v1/tickets/{id}"):
            case.path_parameters = {"id": ticket_id}
        case.query = {k: v for k, v in (case.query or {}).items() if k not in ("wait", "seconds")}
        brief = {"seconds": 0.01} if operation.path.endswith("/events") else {}
        response = case.call(
            session=session, params=brief, headers={"Authorization": f"Bearer {KEY}"}
        )
        assert response.status_code < 500, case.as_curl_command()
        seen.add(response.status_code)

    call()


async def test_schemathesis_finds_no_server_error(tmp_path):
    async with Deployment({"data_dir": tmp_path}).running(*EVERYONE) as api:
        ticket = await api.ask("Hello")
        statuses = await asyncio.to_thread(fuzz, api.base_url, ticket["id"])
    assert len(statuses) >= 50
    assert sum(min(seen) < 300 for seen in statuses.values()) >= 20


async def test_what_a_database_cannot_hold_is_no_server_error_in_any_parameter(api):
    described = (await api.json("GET", "/openapi.json"))["paths"]
    for method, path in calls(api.host.app):
        operation = described.get(path.replace(":path", ""), {}).get(method.lower(), {})
        for parameter in operation.get("parameters", ()):
            query = f"?{parameter['name']}=a%00b" if parameter["in"] == "query" else ""
            response = await api.request(method, filled(path, "a%00b") + query)
            assert response.status_code < 500, (method, path, query)
