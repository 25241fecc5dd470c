"""Commands that run Airflow for this home."""

import logging
import os
import signal
import sys
from contextlib import suppress
from datetime import UTC, datetime

import click

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@click.command()
@click.option("--port", type=int, help="Of the web interface.  [default: 8080]")
def up(port: int | None) -> None:
    """Run Airflow with the nightly DAGs and the explorer, until Ctrl-C."""
    from zoneinfo import ZoneInfo

    from followlens.local.airflow.home import USER, AirflowHome
    from followlens.local.airflow.server import Server
    from followlens.pipeline.drop_folder import drop_folder
    from followlens.settings import load_settings

    settings = load_settings(airflow_port=port)
    home = AirflowHome(settings)
    server = Server(home)
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    with suppress(KeyboardInterrupt), server.running() as due:
        # Output that is not a terminal ends up in logs.
        password = home.password if sys.stdout.isatty() else f"in {home.password_file}"
        if due is None:
            when = "none, as followlens_ingest is paused"
        elif due <= datetime.now(UTC):
            when = "now"
        else:
            when = f"{due.astimezone(ZoneInfo(settings.nightly_timezone)):%a %Y-%m-%d %H:%M %Z}"
        click.echo(
            f"Airflow is at {home.url}\n"
            f"The explorer is at {home.url}/followlens/\n"
            f"Sign in as {USER}, with the password {password}\n"
            f"Next nightly run: {when}\n"
            f"Files to import go in {drop_folder(settings)}"
        )
        server.watch()
    log.info("Airflow has stopped. Postgres stays up for queries, until `followlens db stop`.")


def _interrupt(*_: object) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # stopping is brief, and is not to be cut short
    raise KeyboardInterrupt


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def airflow(arguments: tuple[str, ...]) -> None:
    """Run Airflow's own command line, set up for this home."""
    from followlens.local.airflow.home import COMMAND, AirflowHome
    from followlens.settings import load_settings

    os.execve(COMMAND[0], [*COMMAND, *arguments], AirflowHome(load_settings()).prepare())


COMMANDS: list[click.Command] = [up, airflow]
