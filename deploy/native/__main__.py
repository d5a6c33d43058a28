"""`python -m deploy.native install|up`."""

import argparse
import signal
import sys
from contextlib import suppress
from pathlib import Path

from deploy.native import ComposeMistake, ServiceFailed, Stack, compose, missing, programs
from deploy.native.installation import InstallFailed, install
from deploy.native.network import PortInUse

# Under root, Postgres runs as another user, who may be unable to reach the checkout.
_STATE = Path("/var/lib/deskhand-native") if programs.AS_ROOT else compose.REPOSITORY / ".stack"


def up() -> None:
    """Run the whole system on its published ports until Ctrl-C or SIGTERM."""
    if problem := missing():
        sys.exit(problem)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    services = compose.read(user_settings=True)
    with (
        suppress(KeyboardInterrupt),
        Stack(services=services, folder=_STATE, publish=True) as stack,
    ):
        print(f"Starting {len(services)} services, with data and logs in {_STATE}", flush=True)
        stack.start()
        print(_summary(stack), flush=True)
        stack.watch()


def _summary(stack: Stack) -> str:
    gateway = stack.environment("gateway")
    generated_key = Path(gateway["DESKHAND_DATA_DIR"], "api-key")
    return f"""
API       {stack.url("gateway")}
Console   {stack.url("review")}/console
Traces    {stack.url("jaeger")}
API key   {gateway["DESKHAND_API_KEY"] or generated_key.read_text().strip()}
Database  {stack.database_url}
Kafka     {stack.kafka_servers}

Press Ctrl-C to stop."""


def main() -> None:
    commands = {"install": install, "up": up}
    parser = argparse.ArgumentParser(
        prog="python -m deploy.native", description="Run the Compose system without Docker."
    )
    parser.add_argument("command", choices=commands)
    try:
        commands[parser.parse_args().command]()
    except (ComposeMistake, InstallFailed, PortInUse, ServiceFailed) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
