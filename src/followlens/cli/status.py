"""The `status` command."""

import click

from followlens.cli.asking import filled, note, open_answers
from followlens.cli.output import format_option, print_rows


@click.command()
@format_option
def status(format: str) -> None:
    """List the runs, newest first."""
    with open_answers(None) as answers:
        result = answers.runs()
    if not result.rows:
        note("There is no run yet. Start one with `followlens run PATH`.")
    shown = ["run_id", "status", "is_current", "is_loaded", "topics", "log_likelihood"]
    if result.rows or format != "table":
        extra = filled(result, "data_through", "published_at", "reason")
        print_rows(result, format, shown + extra)


COMMANDS: list[click.Command] = [status]
