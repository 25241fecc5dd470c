"""The `status` command."""

import click

from followlens.cli.asking import filled, note, open_answers
from followlens.cli.output import format_option, print_rows
from followlens.errors import FollowlensError


@click.command()
@click.option("--sources", "of_sources", is_flag=True, help="List the sources instead.")
@click.option("--check", is_flag=True, help="Fail if data or model is overdue, and say why.")
@format_option
def status(of_sources: bool, check: bool, format: str) -> None:
    """List the runs, newest first, and the state of the sources."""
    with open_answers(None) as answers:
        runs = answers.runs()
        sources = answers.sql("SELECT * FROM analytics.sources ORDER BY source")
    is_table = format == "table"
    if not of_sources:
        if not runs.rows:
            note("There is no run yet. Start one with `followlens run PATH`.")
        shown = ["run_id", "status", "is_current", "is_loaded", "topics", "log_likelihood"]
        if runs.rows or not is_table:
            extra = filled(runs, "is_trial", "data_through", "published_at", "reason")
            print_rows(runs, format, shown + extra)
    if of_sources or (is_table and sources.rows):
        if runs.rows and not of_sources:
            click.echo()
        shown = ["source", "last_success_at", "posts", "follows", "failures"]
        print_rows(sources, format, shown + filled(sources, "last_failure_at", "last_error"))
    if check:
        _check()


def _check() -> None:
    from followlens.pipeline.freshness import overdue
    from followlens.settings import load_settings

    if late := list(overdue(load_settings())):
        raise FollowlensError(f"{' '.join(late)}\nSee 'When a night fails' in docs/operations.md.")
    note("Nothing is overdue.")


COMMANDS: list[click.Command] = [status]
