"""The code and the plans in the docs of 0.1.0 still run. `0.1.0/docs` has them word for word."""

import ast
import re
import tomllib
from pathlib import Path
from types import SimpleNamespace

from pydantic import BaseModel

from deskhand.cli.service_loader import service_class
from deskhand.contracts.payloads import ClassifyIntent
from deskhand.infra.settings import Policy, Settings
from deskhand.shell import Job
from tests.builders import inquiry
from tests.llm.provider import Provider, data_of
from tests.scripted import EVERYONE

DOCS = Path(__file__).parent / "0.1.0" / "docs"


def snippets(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (DOCS / f"{page}.txt").read_text("utf-8"))


async def test_the_documented_agent_works_beside_the_built_in_ones(
    deployment, tmp_path, monkeypatch
):
    [program], [step] = snippets("agents", "python"), snippets("agents", "toml")
    (tmp_path / "status.py").write_text(program)
    monkeypatch.syspath_prepend(tmp_path)
    plan = tomllib.loads(snippets("configuration", "toml")[0])["plan"]
    next(entry for entry in plan if entry["name"] == "reply")["needs"].append("status")
    plan += tomllib.loads(f"plan = [{step}]")["plan"]
    agent = service_class("status:StatusAgent")
    async with deployment.running(*EVERYONE, agent, plan=plan) as client:
        outage, other = await client.ask("Is the VPN down?"), await client.ask("Where is my box?")
    assert "The VPN is down until noon." in outage["draft"]["text"]
    assert other["draft"]["citations"] == ["tracking"]


async def test_the_documented_call_to_a_language_model_works(tmp_path):
    class Tone(BaseModel):
        angry: bool

    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "tone.v1.md").write_text("Say whether the customer is angry.")
    [snippet] = snippets("llm", "python")
    async with Provider({"angry": True}) as provider:
        settings = Settings(llm=provider.settings(agents=["tone"]))
        names = {
            "__file__": str(tmp_path / "tone.py"),
            "self": SimpleNamespace(name="tone"),
            "runtime": SimpleNamespace(settings=settings, database=None),
            "job": Job("ticket", ClassifyIntent(inquiry=inquiry("Still nothing!"))),
            "Tone": Tone,
        }
        await eval(compile(snippet, "llm.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
    assert names["tone"] == Tone(angry=True)
    assert data_of(provider.requests[0]) == {"ticket": "Still nothing!"}


def test_the_documented_plans_are_accepted():
    main, named = map(tomllib.loads, snippets("configuration", "toml"))
    assert Policy(**main).plan == Policy().plan
    assert "billing/look.orders" in Policy(**main | named).plan_catalog.steps
