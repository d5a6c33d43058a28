"""The `deskhand` command, run as a user runs it."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager

DESKHAND = (sys.executable, "-m", "deskhand")


def deskhand(*arguments, folder, environment=None):
    return subprocess.run(
        [*DESKHAND, *map(str, arguments)],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )


@contextmanager
def up(*arguments, folder, command=DESKHAND, environment=None):
    """Gives the process once it is ready, with the `url`, `key` and `curl` line that it printed."""
    output, log = folder / "output.txt", folder / "log.jsonl"
    with output.open("w") as stdout, log.open("a") as stderr:
        process = subprocess.Popen(
            [*command, "up", "--port", "0", *arguments],
            cwd=folder,
            env=environment,
            stdout=stdout,
            stderr=stderr,
        )
    try:
        deadline = time.monotonic() + 120
        while not (curl := re.search(r"(?s)curl .*\n\n", text := output.read_text())):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, "deskhand up did not become ready"
            time.sleep(0.1)
        process.curl, process.log = curl[0], log
        process.url = re.search(r"http://[\d.:]+", text)[0]
        process.key = re.search(r"API key +(\S+)", text)[1]
        yield process
    finally:
        process.kill()
        process.wait()


def first_answer(server):
    """The ticket from the curl line that it printed.

    It is tried again if it is drawn for an audit, or a busy machine is still trying the cases.
    """
    for _ in range(30):
        ticket = json.loads(subprocess.check_output(server.curl, shell=True))
        if ticket["reply"]:
            break
        time.sleep(2)
    return ticket
