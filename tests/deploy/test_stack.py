"""Starting, stopping and killing, with small programs in place of the services."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import psutil
import pytest

from deploy.native import ComposeMistake, ServiceFailed, Stack, compose

FILE_SERVER = ["python", "-m", "http.server", "--bind", "127.0.0.1", "{port}"]


@pytest.fixture
def stack_of(native):
    """Builds a stack that runs the given commands, in which only `reply` has a dependency."""
    services = compose.read()
    services["intent"].depends_on = {}
    services["reply"].depends_on = {"intent": {}}

    def build(replicas=None, **commands):
        return Stack(services=services, commands=commands, replicas=replicas)

    return build


def make_ready(stack):
    (stack.folder / "readyz").touch()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_all_end(processes):
    deadline = time.monotonic() + 20
    while alive := list(filter(is_alive, processes)):
        assert time.monotonic() < deadline, alive
        psutil.wait_procs(alive, timeout=0.1)


def test_a_service_starts_with_its_dependencies_and_ends_with_the_stack(stack_of):
    with stack_of(intent=FILE_SERVER, reply=FILE_SERVER) as stack:
        make_ready(stack)
        stack.start("reply")
        processes = [psutil.Process(stack.pid(name)) for name in ("intent", "reply")]

        assert httpx.get(f"{stack.url('intent')}/readyz").is_success

    assert not any(map(is_alive, processes))
    assert not stack.folder.exists()


@pytest.mark.parametrize("end", [Stack.stop, Stack.kill])
def test_an_ended_service_comes_back_on_its_port_and_the_others_run_on(stack_of, end):
    with stack_of(intent=FILE_SERVER, reply=FILE_SERVER) as stack:
        make_ready(stack)
        stack.start("reply")
        url, bystander = stack.url("reply"), stack.pid("intent")

        end(stack, "reply")
        with pytest.raises(httpx.ConnectError):
            httpx.get(url)
        stack.start("reply")

        assert httpx.get(url).is_success
        assert stack.pid("intent") == bystander


def test_each_replica_has_its_own_port_log_and_life(stack_of):
    with stack_of(replicas={"intent": 2}, intent=FILE_SERVER) as stack:
        make_ready(stack)
        stack.start("intent", "intent-2")

        stack.kill("intent")

        assert httpx.get(f"{stack.url('intent-2')}/?second").is_success
        assert "?second" in stack.log("intent-2").read_text()
        assert "?second" not in stack.log("intent").read_text()


@pytest.mark.parametrize("replicas", [{"gateway": 2}, {"postgres": 2}, {"intent": 0}])
def test_replicas_that_compose_could_not_run_are_refused(stack_of, replicas):
    with pytest.raises(ComposeMistake, match="cannot have"):
        stack_of(replicas=replicas)


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        (["sh", "-c", "echo no model; exit 3"], "(?s)intent exited with status 3.*no model"),
        (["no-such-program"], "(?s)intent exited with status 127.*no-such-program"),
    ],
)
def test_a_service_that_exits_is_reported_with_its_log(stack_of, command, complaint):
    with stack_of(intent=command) as stack, pytest.raises(ServiceFailed, match=complaint):
        stack.start("intent")


def test_an_open_port_is_not_enough_without_the_compose_health_check(stack_of):
    with stack_of(intent=FILE_SERVER) as stack, pytest.raises(ServiceFailed, match="not healthy"):
        stack.start("intent", timeout=2)


def test_no_process_outlives_an_owner_that_is_killed(native):
    program = """
from deploy.native import Stack
stack = Stack()
stack.start("postgres", "jaeger")
print(stack.folder, flush=True)
input()
"""
    with subprocess.Popen(
        [sys.executable, "-c", program],
        cwd=compose.REPOSITORY,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as owner:
        folder = owner.stdout.readline().strip()
        descendants = psutil.Process(owner.pid).children(recursive=True)
        owner.kill()

    assert descendants
    assert_all_end(descendants)
    shutil.rmtree(folder)
