"""No request that the OpenAPI document suggests gets a 5xx (see CONTRIBUTING.md)."""

import asyncio
import json
from collections import defaultdict

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from deskhand.cli.schemas import generate
from tests.gateway.routes import calls, filled
from tests.harness import KEY, Deployment
from tests.scripted import EVERYONE

BRIEFLY = {"wait": 0, "seconds": 0.01}


def examples(operation):
    drawn = []

    @settings(max_examples=2, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy())
    def draw(case):
        drawn.append(case)

    draw()
    for case in drawn:
        brief = {p.name: BRIEFLY[p.name] for p in operation.query if p.name in BRIEFLY}
        case.query = {**(case.query or {}), **brief}
    return drawn


@pytest.fixture
async def cases():
    """Drawn before the system runs, whose use of `random` would disturb the seed."""
    schema = schemathesis.openapi.from_dict(json.loads((await generate())["openapi.json"]))
    return [case for found in schema.get_all_operations() for case in examples(found.ok())]


@pytest.mark.slow
async def test_schemathesis_finds_no_server_error(cases, tmp_path):
    statuses, headers = defaultdict(set), {"Authorization": f"Bearer {KEY}"}
    async with Deployment({"data_dir": tmp_path}).running(*EVERYONE) as api:
        ticket = await api.ask("Hello")
        for case in cases:
            if case.path.startswith("/v1/tickets/{id}"):
                case.path_parameters = {"id": ticket["id"]}
            response = await asyncio.to_thread(case.call, str(api.base_url), headers=headers)
            assert response.status_code < 500, case.as_curl_command()
            statuses[case.operation.label].add(response.status_code)
    succeeded = [label for label, seen in statuses.items() if min(seen) < 300]
    assert len(succeeded) > len(statuses) / 2, "most requests must get past the guard"


@pytest.mark.slow
async def test_what_a_database_cannot_hold_is_no_server_error_in_any_parameter(api):
    described = (await api.json("GET", "/openapi.json"))["paths"]
    for method, path in calls(api.host.app):
        operation = described.get(path.replace(":path", ""), {}).get(method.lower(), {})
        for parameter in operation.get("parameters", ()):
            query = f"?{parameter['name']}=a%00b" if parameter["in"] == "query" else ""
            response = await api.request(method, filled(path, "a%00b") + query)
            assert response.status_code < 500, (method, path, query)
