"""What the commands that answer from Postgres share."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from followlens.cli.options import RUN_ID
from followlens.cli.output import printable
from followlens.errors import FollowlensError

if TYPE_CHECKING:
    from followlens.catalog.database import Rows
    from followlens.warehouse.answers import Answers

limit_option = click.option(
    "--limit", type=click.IntRange(1, 100_000), default=20, show_default=True, help="Most rows."
)
run_option = click.option("--run", type=RUN_ID, help="A loaded run, instead of the current one.")


@contextmanager
def open_answers(run_id: int | None, *, as_analyst: bool = False) -> Iterator["Answers"]:
    from followlens.catalog.database import Database
    from followlens.catalog.logins import analyst_address
    from followlens.local.postgres import open_database
    from followlens.settings import load_settings
    from followlens.warehouse.answers import Answers

    settings = load_settings()
    try:
        with ExitStack() as stack:
            database = stack.enter_context(open_database(settings, to_read=True))
            if as_analyst:
                database = stack.enter_context(Database(analyst_address(database, settings)))
            yield Answers(database, run_id)
    except FollowlensError as error:  # its message may quote a row
        raise FollowlensError(printable(str(error))) from error


def naming(result: "Rows") -> list[str]:
    """The columns that tell these accounts apart: not every source has handles."""
    has_handles = all(row[result.columns.index("handle")] for row in result.rows)
    return ["handle"] if has_handles else ["account_id", *filled(result, "handle")]


def filled(result: "Rows", *names: str) -> list[str]:
    return [name for name in names if any(row[result.columns.index(name)] for row in result.rows)]


def note(text: str) -> None:
    click.echo(printable(text), err=True)
