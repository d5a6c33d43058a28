"""The tutorial's own commands do what the page says."""

import asyncio
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.manual.pages import DOCS, ROOT, code_blocks
from tests.processes import up

TUTORIAL = DOCS / "tutorial.md"
PASSWORD = "a password for the tutorial"
ATTEMPTS = 30


def steps():
    """Yield each block of commands, with the output that the page shows for it."""
    for (language, text), (next_language, next_text) in pairwise(
        [*code_blocks(TUTORIAL), ("", "")]
    ):
        if language == "sh":
            yield text, next_text if next_language == "text" else ""


def shows(output, excerpt):
    """Tell whether the output has the excerpt's lines in order. `…` stands for anything."""
    lines = (" ".join(line.split()) for line in output.splitlines())
    wanted = (" ".join(line.split()) for line in excerpt.splitlines() if line != "…")
    patterns = (".*".join(map(re.escape, line.split("…"))) for line in wanted)
    return all(any(re.fullmatch(pattern, line) for line in lines) for pattern in patterns)


class Terminal:
    """Runs commands in one working folder after another, as a shell session does."""

    def __init__(self, home):
        self.folder = ROOT
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "COLUMNS": "160",
        }
        self._home = home

    def run(self, commands):
        script = commands.replace("~/", f"{self._home}/") + "pwd"
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=self.folder,
            env=self.environment,
            input=PASSWORD,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, commands + done.stderr
        output, _, folder = done.stdout.rstrip().rpartition("\n")
        self.folder = Path(folder)
        return output

    def run_patiently(self, commands, excerpt):
        """Repeat the commands in the two cases where the page says to."""
        for _ in range(ATTEMPTS):
            output = self.run(commands)
            proving = commands == "deskhand autonomy\n" and not shows(output, excerpt)
            if not (proving or re.search(r"Hand-off +audit", output)):
                break
            time.sleep(2)
        return output


def review(url, chromium):
    """Sign in, and click what the page has in bold."""
    start, approve = re.findall(r"\*\*(.+?)\*\*", TUTORIAL.read_text("utf-8"))
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.goto(f"{url}/console")
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name=start).click()
        with page.expect_navigation():
            page.get_by_role("button", name=approve).click()


@pytest.mark.slow
@pytest.mark.usefixtures("embedder")
async def test_the_tutorial_leads_to_a_reviewed_and_an_automatic_reply(tmp_path, chromium):
    # In a thread, because the synchronous Playwright cannot share one with other tests' event loop.
    await asyncio.to_thread(follow, Terminal(tmp_path), chromium)


def follow(terminal, chromium):
    install, *middle, stop = steps()
    assert install[0].startswith("make install")  # these tests run in what it installs
    assert stop[0] == "kill %deskhand\n"
    output = ""
    with ExitStack() as running:
        for commands, excerpt in middle:
            if commands == "deskhand up 2> deskhand.log &\n":  # but on a free port
                server = running.enter_context(up(folder=terminal.folder))
                terminal.environment["DESKHAND_URL"] = server.url
                output = (terminal.folder / "output.txt").read_text()
            elif commands == "deskhand show ID\n":
                review(server.url, chromium)
                output = terminal.run(commands.replace("ID", re.search(r"Ticket (\w+)", output)[1]))
            else:
                output = terminal.run_patiently(commands, excerpt)
            assert shows(output, excerpt), f"$ {commands}{output}"


def test_an_excerpt_must_be_in_the_output_and_in_order():
    assert shows("a  1\nb\nc", "a …\n…\nc")
    assert not shows("a\nb", "b\na")
    assert not shows("a 1", "a 2")
