"""The `recommend` and `evaluate reposts` commands."""

import logging
from typing import Any

import click

from followlens.cli.asking import limit_option, note, open_answers
from followlens.cli.output import format_option, print_rows

log = logging.getLogger(__name__)


@click.command()
@click.argument("handle", required=False)
@click.option("--refresh", is_flag=True, help="First make everyone's anew, as `run` does.")
@click.option("--engine", type=click.Choice(["auto", "threads", "spark"]), help="For --refresh.")
@click.option("--workers", type=int, help="Cores for --refresh.  [default: all]")
@limit_option
@format_option
def recommend(handle: str | None, refresh: bool, limit: int, format: str, **flags: Any) -> None:
    """Show the recent posts that an account is likeliest to repost. HANDLE may be an id."""
    if handle is None and not refresh:
        raise click.UsageError("Give a HANDLE, or --refresh.")
    if refresh:
        from followlens.pipeline.recommend import make_recommendations
        from followlens.settings import load_settings

        log.info(make_recommendations(load_settings(**flags)))
    if handle is None:
        return
    with open_answers(None) as answers:
        result = answers.recommend(handle, limit)
        if not result.rows:
            anyone = answers.sql("SELECT FROM analytics.pair_influence LIMIT 1").rows
            note(_NONE_FOR_ACCOUNT if anyone else _NONE_AT_ALL)
    if result.rows or format != "table":
        named = all(row[result.columns.index("author_handle")] for row in result.rows)
        author = "author_handle" if named else "author_id"
        print_rows(result, format, ["rank", author, "text", "reason"])


_NONE_AT_ALL = (
    "There are no recommendations. They need reposts with times; "
    "`followlens recommend --refresh` makes them, or says why not."
)
_NONE_FOR_ACCOUNT = (
    "Nothing is recommended to this account: it has not posted lately, or nobody near it has. "
    "See the settings recommend_readers and recommend_days."
)


@click.command()
@click.option(
    "--test-share",
    type=click.FloatRange(0.01, 0.9),
    default=0.3,
    show_default=True,
    help="The newest reposts' share, which is held out.",
)
@click.option(
    "--leave-one-out", is_flag=True, help="Compare tsi-wr with itself, less one feature a row."
)
@click.option(
    "--max-history",
    type=click.IntRange(0, 10**9),
    help="Judge only the readers with at most this many reposts before the split.",
)
@format_option
def reposts(format: str, **choices: Any) -> None:
    """Predict the newest reposts from the earlier ones."""
    from followlens.pipeline.recommend import evaluate_reposts
    from followlens.settings import load_settings

    print_rows(evaluate_reposts(load_settings(), **choices), format)


COMMANDS: list[click.Command] = [recommend]
