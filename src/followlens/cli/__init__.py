"""The `followlens` command. Each command imports what it needs when it runs, to start fast."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from followlens.cli.output import printable
from followlens.errors import FollowlensError

# Each of these modules lists its click commands in COMMANDS.
_MODULES = [
    "demo",
    "stages",
    "files",
    "crawl",
    "text",
    "answers",
    "status",
    "database",
    "airflow",
    "evaluate",
    "recommend",
    "label",
    "forget",
    "sharing",
]


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="followlens")
def followlens() -> None:
    """Find out who is influential on which topic on a microblog.

    Start with `followlens demo`. State is kept in $FOLLOWLENS_HOME (default ~/.followlens).
    """


for _name in _MODULES:
    for _command in import_module(f"{__name__}.{_name}").COMMANDS:
        followlens.add_command(_command)


def main(arguments: Sequence[str] | None = None) -> None:
    log_to_stderr()
    try:
        followlens(arguments, prog_name="followlens")
    except (FollowlensError, OSError) as error:
        if os.environ.get("FOLLOWLENS_DEBUG"):
            raise
        sys.exit(printable(f"Error: {error}"))


def log_to_stderr() -> None:
    logger = logging.getLogger("followlens")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
