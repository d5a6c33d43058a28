"""`python -m deskhand` is the `deskhand` command."""

from deskhand.cli.main import app

app(prog_name="deskhand")
