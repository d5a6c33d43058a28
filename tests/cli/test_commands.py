import asyncio
import json
import os
import signal
import socket
import stat

import httpx
import pytest

from tests.harness import Client, eventually
from tests.processes import deskhand, first_answer, up

pytestmark = pytest.mark.usefixtures("embedder")

ARTICLE = {"id": "gnomes", "title": "Garden gnomes", "body": "Repaint your garden gnome in spring."}


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_the_printed_curl_line_is_answered_and_logged_and_the_key_lasts(tmp_path):
    with up("--demo", folder=tmp_path) as first:
        ticket = first_answer(first)
        first.send_signal(signal.SIGINT)
        assert first.wait(30) == 0
    assert ticket["reply"]["citations"] == ["printer-connection"]
    assert "deskhand users add NAME --admin" in (tmp_path / "output.txt").read_text()

    lines = [json.loads(line) for line in first.log.read_text().splitlines()]
    assert len(lines) < 1_000, "the trials of 480 cases are not to be logged"
    lines = [line for line in lines if line.get("conversation_id") == ticket["id"]]
    assert {line["trace_id"] for line in lines} == {ticket["trace_id"]}
    intent = next(line for line in lines if line["service"] == "intent")
    assert (intent["confidence"], intent["error_code"]) == (ticket["intent"]["confidence"], None)
    assert intent["duration_ms"] > 0
    assert "printer" not in first.log.read_text()

    assert stat.S_IMODE((tmp_path / "deskhand-data/api-key").stat().st_mode) == 0o600
    with up(folder=tmp_path) as second:
        key = {"Authorization": f"Bearer {second.key}"}
        assert httpx.get(f"{second.url}/v1/tickets/{ticket['id']}", headers=key).json() == ticket
    assert second.key == first.key


async def test_an_import_reaches_a_running_server_and_a_bad_file_changes_nothing(tmp_path):
    def import_(*rows):
        path = write(tmp_path / "articles.jsonl", *rows)
        return deskhand("import", "articles", path, "--data-dir", "data", folder=tmp_path)

    with up("--data-dir", "data", folder=tmp_path) as server:
        async with Client(server.url, server.key) as client:

            async def drafted():
                return (await client.ask("When should I paint my gnome?"))["draft"]

            refused = import_(ARTICLE, {"id": "broken"})
            assert (refused.returncode, "line 2: title" in refused.stderr) == (1, True)
            assert (await client.json("GET", "/v1/articles"))["items"] == []
            assert import_(ARTICLE).stdout == "articles: 1 added, 0 changed, 0 unchanged\n"
            assert (await eventually(drafted))["citations"] == ["gnomes"]


def test_orders_and_cases_need_no_model_and_a_bad_row_can_be_skipped(tmp_path):
    def import_(*arguments):
        no_model = os.environ | {"DESKHAND_EMBEDDING__MODEL": "."}
        return deskhand("import", *arguments, folder=tmp_path, environment=no_model)

    (tmp_path / "orders.csv").write_text(
        "Nr;Customer;Item;Total;Status;Date\n1;c;Mug;9,50 €;Sent;01/02/2027\n2;c;Tea;;Paid;46418"
    )
    orders = ("orders", "orders.csv", "--map", "id=Nr", "--date-order", "dmy")
    assert "Add --skip-bad to import the 1 " in import_(*orders).stderr
    result = import_(*orders, "--skip-bad")
    assert result.stdout == "orders: 1 added, 0 changed, 0 unchanged, 1 skipped\n"
    assert "Skipped: orders.csv, row 3: amount" in result.stderr

    case = {"id": 1, "body": "Late", "expect": {"intent": None}}
    import_("cases", write(tmp_path / "cases.jsonl", case | {"written_at": "2026-01-01"}))
    undated = import_("cases", write(tmp_path / "cases.jsonl", case))
    assert undated.stdout == "cases: 0 added, 0 changed, 1 unchanged\n"


async def test_every_accepted_ticket_is_answered_once_after_a_kill_in_mid_load(tmp_path):
    accepted = []

    async def submit(client):
        while True:
            accepted.append(await client.ask("My printer will not connect", wait=0))

    (tmp_path / "deskhand.toml").write_text('autonomy = "threshold"')
    with up("--demo", folder=tmp_path) as server:
        async with Client(server.url, server.key) as client:
            load = asyncio.gather(*(submit(client) for _ in range(16)), return_exceptions=True)
            await eventually(lambda: len(accepted) >= 300)
            server.kill()
            await load
    with up("--demo", folder=tmp_path) as server:
        async with Client(server.url, server.key) as client:
            for ticket in accepted:
                messages = (await client.ticket(ticket, wait=20))["messages"]
                assert [message["author"] for message in messages] == ["customer", "deskhand"]
    assert '"event":"overdue"' in server.log.read_text(), "nothing was in flight at the kill"


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["serve", "intent"], {}, "DESKHAND_KAFKA__BOOTSTRAP_SERVERS"),
        (["up", "--port", 0], {"DESKHAND_EMBEDDING__MODEL": "."}, "hf download"),
        (["up", "--port", 0], {"DESKHAND_AUTONOMY": "always"}, "autonomy: Input should be"),
        (["up", "--port", 0], {"OTEL_TRACES_EXPORTER": "smoke"}, "'smoke' is not installed"),
        (["up", "--port", 0, "--agent", "mine:Agent"], {}, "No module named 'mine'"),
        (
            ["up", "--port", 0],
            {
                "DESKHAND_PLAN": json.dumps(
                    [
                        {"name": "r", "skill": "draft_reply", "agent": "mine"},
                        {"name": "c", "skill": "check_draft", "needs": ["r"]},
                    ]
                )
            },
            "Add it with --agent",
        ),
        (["import", "history", "absent.jsonl"], {}, "No such file"),
    ],
)
def test_a_mistake_in_the_setup_is_one_clear_message(tmp_path, arguments, variables, cause):
    result = deskhand(*arguments, folder=tmp_path, environment=os.environ | variables)
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    assert "Traceback" not in result.stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = deskhand("up", "--port", taken.getsockname()[1], folder=tmp_path)
    assert (result.returncode, "--port" in result.stderr) == (1, True)


def test_the_drill_shows_which_defence_caught_each_fault(tmp_path):
    result = deskhand("drill", folder=tmp_path)
    slow, dead, garbling, looping = result.stdout.split("\n\n")[1:]
    assert ("asked again" in slow, "asked another agent" in slow) == (True, True)
    assert "missed its heartbeats" in dead
    assert ("hits: Field required" in garbling, "dead letter" in garbling) == (True, True)
    assert ("round limit" in looping, "message_storm" in looping) == (True, True)
    assert all(report.endswith("answered") for report in (slow, dead, garbling))
    assert (result.returncode, list(tmp_path.iterdir())) == (0, [])
