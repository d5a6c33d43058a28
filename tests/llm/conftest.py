import httpx
import pytest

from deploy.native import installation, programs
from deploy.native.network import Network
from deploy.native.process import Launch, Process
from deskhand.llm import server as model_server
from tests.conftest import require
from tests.harness import PATIENCE, eventually


@pytest.fixture(autouse=True)
def _long_connect_timeout(monkeypatch):
    """A loaded machine can stall for longer than the usual one."""
    monkeypatch.setattr(model_server, "CONNECT_SECONDS", PATIENCE)


@pytest.fixture(scope="session")
async def llama(tmp_path_factory):
    """The settings for a real llama.cpp server. Its model is tiny, and answers poorly."""
    from tests.llm.tiny_model import REPOSITORY, model_file

    require(installation.missing_llama())
    try:
        model = model_file()
    except (OSError, httpx.HTTPError) as error:
        require(f"Cannot download {REPOSITORY}: {error}")
    port, folder = Network(publish=False).free_port(), tmp_path_factory.mktemp("llama")
    command = [programs.LLAMA / "bin/llama-server", "--model", model, "--ctx-size", 4096]
    # With more threads than free cores, llama.cpp's threads spin while they wait for each other.
    command += ["--host", "127.0.0.1", "--port", port, "--parallel", 1, "--threads", 1]
    launch = Launch(command=list(map(str, command)), environment={}, ports=[port])
    server, url = (
        Process("llama.cpp", launch, folder=folder, log=folder / "log"),
        f"http://127.0.0.1:{port}",
    )
    try:
        await eventually(lambda: server.is_healthy() and httpx.get(f"{url}/health").is_success)
        yield {
            "base_url": f"{url}/v1",
            "model": "smollm2",
            "max_output_tokens": 120,
            "timeout": 120,
        }
    finally:
        server.kill()
