import asyncio
import json
import os
import signal
import socket
import subprocess

import pytest

from deskhand.cli.database import existing_database
from deskhand.cli.evaluation.report_tables import Table
from deskhand.cli.report_output import print_report_table
from deskhand.infra.settings import Settings, SetupError
from tests.cli.evaluation.garden import GNOME, GNOMES, HOSE, HOSES, case
from tests.harness import eventually
from tests.processes import DESKHAND, deskhand

pytestmark = pytest.mark.usefixtures("embedder")


def test_eval_prints_only_json_gates_a_release_and_calls_nothing_of_the_users(tmp_path, folder):
    cases = [case(1, GNOME, articles=["gnomes"]), case(2, HOSE, articles=["hoses"])]
    cases[0]["customer_id"] = "ann"
    path = folder(articles=[GNOMES, HOSES], cases=cases)
    with socket.create_server(("127.0.0.1", 0)) as trap:
        trap.setblocking(False)
        address = f"127.0.0.1:{trap.getsockname()[1]}"
        theirs = {
            "DESKHAND_DATABASE_URL": f"postgresql://{address}/theirs",
            "DESKHAND_KAFKA__BOOTSTRAP_SERVERS": address,
            "DESKHAND_SHOP__ORDERS_URL": f"http://{address}/orders",
            "DESKHAND_SHOP__ACTIONS_URL": f"http://{address}/actions",
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{address}",
        }
        gate = ("--min-recall", 1, "--min-automation", 0.5)
        done = deskhand(
            *("eval", path, "--json", "--html", "report.html", *gate),
            folder=tmp_path,
            environment=os.environ | theirs,
        )
        with pytest.raises(BlockingIOError):
            trap.accept()
    assert done.returncode == 3, done.stderr
    assert [check["passed"] for check in json.loads(done.stdout)["checks"]] == [True, False]
    assert {entry.name for entry in tmp_path.iterdir()} == {"set", "report.html"}


async def test_an_interrupt_leaves_nothing_behind(tmp_path, folder):
    path = folder(articles=[GNOMES], cases=[case(n, GNOME) for n in range(300)])
    (temporary := tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    process = await asyncio.create_subprocess_exec(
        *DESKHAND, "eval", path, "--wave=1", env=environment, cwd=tmp_path, stderr=subprocess.PIPE
    )
    await eventually(lambda: list(temporary.glob("deskhand-*/deskhand.db")), within=120)
    process.send_signal(signal.SIGTERM)
    _, errors = await process.communicate()
    assert (process.returncode, b"Traceback" in errors) == (130, False)
    assert not list(temporary.glob("deskhand-*"))


async def test_a_missing_database_is_not_made(tmp_path):
    with pytest.raises(SetupError, match="has no database"):
        async with existing_database(Settings(data_dir=tmp_path / "typo")):
            pass
    assert not list(tmp_path.iterdir())


def test_customers_text_does_not_steer_the_terminal(capsys):
    print_report_table(Table("Title", ["Text"], [["[red]a\x1b[2Jb"]]))
    assert "[red]a [2Jb" in capsys.readouterr().out
