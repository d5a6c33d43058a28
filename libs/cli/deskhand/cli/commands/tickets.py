"""The commands for single tickets and for dead letters."""

from typing import Annotated

import typer

from deskhand.cli.commands.async_runner import run
from deskhand.cli.commands.options import AsJson, DataDir

app = typer.Typer()


dead_letters = typer.Typer(
    description="List and redrive messages that could not be handled.", no_args_is_help=True
)
app.add_typer(dead_letters, name="dead-letters")


@app.command()
def submit(
    body: Annotated[
        str,
        typer.Argument(description="The customer's message, or - to read it from standard input."),
    ] = "",
    subject: Annotated[str | None, typer.Option(description="The subject of a new ticket.")] = None,
    customer: Annotated[
        str | None, typer.Option(metavar="ID", description="The id of a new ticket's customer.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="ID", description="Add the message to this ticket.")
    ] = None,
    wait: Annotated[
        float, typer.Option(ge=0, le=60, description="Seconds to wait for a reply or a hand-off.")
    ] = 30,
    url: Annotated[
        str, typer.Option(envvar="DESKHAND_URL", description="The gateway's address.")
    ] = "http://127.0.0.1:8000",
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Send a ticket to a running Deskhand.

    The key is DESKHAND_API_KEY, or else the one in the data folder. Without the scope `review`, it
    prints only what the customer may see.
    """
    from deskhand.cli import tickets

    if to and (subject or customer):
        raise typer.BadParameter(
            "a later message has no --subject or --customer", param_hint="--to"
        )
    if not (body or subject):
        raise typer.BadParameter("give a message, a --subject or both")
    fields = {"body": tickets.message(body), "subject": subject, "customer_id": customer}
    run(tickets.submit(fields, to=to, wait=wait, url=url, as_json=as_json, data_dir=data_dir))


@app.command()
def show(
    ticket_id: Annotated[str, typer.Argument(metavar="ID", description="The ticket's id.")],
    url: Annotated[
        str | None,
        typer.Option(envvar="DESKHAND_URL", description="Ask this gateway, not the database."),
    ] = None,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Show a ticket and its trail."""
    from deskhand.cli import tickets

    run(tickets.show(ticket_id, url=url, as_json=as_json, data_dir=data_dir))


@dead_letters.command("list")
def list_dead_letters(data_dir: DataDir = None) -> None:
    """List the dead letters, each with its cause."""
    from deskhand.cli.dead_letters import show

    run(show(data_dir=data_dir))


@dead_letters.command("redrive")
def redrive_dead_letters(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", description="The dead letters' ids.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", description="Redrive every dead letter.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Deliver dead letters again, once their cause is mended."""
    from deskhand.cli.dead_letters import redrive

    if bool(ids) == everything:
        raise typer.BadParameter("give either ids or --all")
    run(redrive(ids or None, data_dir=data_dir))
