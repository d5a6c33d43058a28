import subprocess
import sys
from pathlib import Path

from deskhand.cli.schemas import generate

SCHEMAS = Path(__file__).parents[2] / "schemas"


async def test_the_published_schemas_are_those_of_the_contracts():
    published = {path.name: path.read_text("utf-8") for path in SCHEMAS.glob("*.json")}
    assert published == await generate(), "schemas/ is stale: run make schemas"


def test_the_contracts_need_nothing_but_pydantic():
    program = """
import pkgutil, sys, pydantic
class Warm(pydantic.BaseModel):
    at: pydantic.AwareDatetime = pydantic.Field(strict=True)
before = {name.partition(".")[0] for name in sys.modules}
import deskhand.contracts as contracts
for module in pkgutil.iter_modules(contracts.__path__, "deskhand.contracts."):
    __import__(module.name)
print(*{name.partition(".")[0] for name in sys.modules} - before - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == [
        "deskhand"
    ]
