"""`deskhand up` and `deskhand serve`."""

import asyncio
import ctypes
import gc
import platform
import shlex
import signal
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from deskhand.cli.autonomy import headline
from deskhand.cli.hosting import new_host
from deskhand.cli.service_loader import load_services, service_class, with_planner
from deskhand.features.accounts import ApiKeys, Users
from deskhand.features.autonomy.report import autonomy_report
from deskhand.infra.settings import Settings, SetupError, load_settings
from deskhand.infra.telemetry import configure_logs
from deskhand.shell import Runtime, Service
from deskhand.shell.host import listen

M_ARENA_MAX = -8
FIRST_ADMIN = """
There are no users yet. Open the console, and give it the API key to create the first admin.
Or run: deskhand users add NAME --admin --data-dir {folder}
"""


async def up(
    agents: Sequence[str], *, host: str, port: int, demo: bool | None, data_dir: Path | None
) -> None:
    settings = load_settings(demo=demo, data_dir=data_dir)
    services = load_services(settings, agents, alone=not settings.kafka.bootstrap_servers)
    print("Starting Deskhand. The first start downloads the embedding model.", flush=True)
    await host_services(settings, services, host, port, _welcome)


async def serve(service: str, *, host: str, port: int) -> None:
    settings = load_settings()
    if not (settings.kafka.bootstrap_servers and settings.database_url):
        raise SetupError(
            "A service on its own needs DESKHAND_KAFKA__BOOTSTRAP_SERVERS and "
            "DESKHAND_DATABASE_URL. To run without Kafka and Postgres, use: deskhand up"
        )
    services = [service_class(name) for name in with_planner([service], settings)]
    await host_services(settings, services, host, port, None)


async def host_services(
    settings: Settings,
    services: Sequence[type[Service]],
    address: str,
    port: int,
    when_ready: Callable[[Runtime, str], Awaitable[None]] | None,
) -> None:
    """Serve until SIGINT or SIGTERM."""
    configure_logs(settings.log_level)
    if platform.libc_ver()[0] == "glibc":  # or each thread keeps a heap of its own
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    with suppress(asyncio.CancelledError), listen(address, port) as listener:
        host = new_host(Runtime(settings), services)
        async with host.running(listener):
            await host.ready.wait()
            gc.collect()
            gc.freeze()  # so that no collection walks the modules and models again
            if when_ready:
                await when_ready(host.runtime, f"http://{address}:{listener.getsockname()[1]}")
            await asyncio.Future()


async def _welcome(runtime: Runtime, url: str) -> None:
    settings = runtime.settings
    key = None if settings.api_key else await ApiKeys(runtime.database, settings).generated()
    question = "My printer will not connect and shows 0x80004005" if settings.demo else "Hello"
    first_admin = FIRST_ADMIN.format(folder=shlex.quote(str(settings.data_dir)))
    has_admin = await Users(runtime.database).has_admin()
    print(
        f"""
Deskhand is ready. {headline(await autonomy_report(runtime.database, settings))}

  Review    {url}/console
  API docs  {url}/docs
  API key   {key or "the one that you set, or that the first start showed"}
{"" if has_admin else first_admin}
curl '{url}/v1/tickets?wait=10' \\
  -H "Authorization: Bearer {key or "$DESKHAND_API_KEY"}" \\
  -H 'Content-Type: application/json' \\
  -d '{{"body": "{question}"}}'
""",
        flush=True,
    )
