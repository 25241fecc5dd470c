"""Commands that answer from the published run."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from followlens.cli.options import RUN_ID
from followlens.cli.output import format_option, print_rows, printable
from followlens.errors import FollowlensError

if TYPE_CHECKING:
    from followlens.catalog.database import Rows
    from followlens.warehouse.answers import Answers

_limit_option = click.option(
    "--limit", type=click.IntRange(1, 100_000), default=20, show_default=True, help="Most rows."
)
_run_option = click.option("--run", type=RUN_ID, help="A loaded run, instead of the current one.")


@click.command()
@_run_option
@format_option
def topics(run: int | None, format: str) -> None:
    """List the topics and their words."""
    with _answers(run) as answers:
        print_rows(answers.topics(), format, ["topic_id", "word_share", "link_share", "top_words"])


@click.command()
@click.argument("topic")
@_limit_option
@_run_option
@format_option
def influencers(topic: str, limit: int, run: int | None, format: str) -> None:
    """Rank a topic's influencers. TOPIC is an id, a label or a word of one."""
    with _answers(run) as answers:
        result = answers.influencers(topic, limit)
    if result.rows:
        _note(f"Topic {result.rows[0][0]}: {result.rows[0][1]}")
    shown = ["rank", *_naming(result), "influence", "topic_followers", "followers"]
    print_rows(result, format, shown + _filled(result, "name"))


@click.command()
@click.argument("handle")
@_run_option
@format_option
def account(handle: str, run: int | None, format: str) -> None:
    """Show an account's influence and interests. HANDLE may be an id."""
    with _answers(run) as answers:
        profile, by_topic = answers.account(handle), answers.account_topics(handle)
    if format == "table":
        shown = [*_naming(profile), "followers", "following", "post_count", "content_share"]
        print_rows(profile, format, shown + _filled(profile, "name"))
        click.echo()
    shown = ["topic_id", "label", "rank", "topic_followers", "influence", "interest"]
    print_rows(by_topic, format, shown)


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--method", help="How to rank.  [default: flda]")
@_limit_option
@_run_option
@format_option
def search(
    words: tuple[str, ...], method: str | None, limit: int, run: int | None, format: str
) -> None:
    """Rank the accounts that people interested in WORDS follow."""
    query = " ".join(words)
    with _answers(run) as answers:
        result = answers.search(query, limit, method)
        if note := answers.search_note(query, result):
            _note(note)
    if result.rows or format != "table":
        print_rows(result, format, ["rank", *_naming(result), "score", "reason"])


@click.command()
@click.argument("query")
@_run_option
@format_option
def sql(query: str, run: int | None, format: str) -> None:
    """Run any query as the analyst role. With -, read it from standard input."""
    if query == "-":
        query = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    with _answers(run, as_analyst=True) as answers:
        print_rows(answers.sql(query), format)


@click.command()
@format_option
def status(format: str) -> None:
    """List the runs, newest first."""
    with _answers(None) as answers:
        result = answers.runs()
    if not result.rows:
        _note("There is no run yet. Start one with `followlens run PATH`.")
    shown = ["run_id", "status", "is_current", "is_loaded", "topics", "log_likelihood"]
    if result.rows or format != "table":
        extra = _filled(result, "data_through", "published_at", "reason")
        print_rows(result, format, shown + extra)


@contextmanager
def _answers(run_id: int | None, *, as_analyst: bool = False) -> Iterator["Answers"]:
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


def _naming(result: "Rows") -> list[str]:
    """The columns that tell these accounts apart: not every source has handles."""
    has_handles = all(row[result.columns.index("handle")] for row in result.rows)
    return ["handle"] if has_handles else ["account_id", *_filled(result, "handle")]


def _filled(result: "Rows", *names: str) -> list[str]:
    return [name for name in names if any(row[result.columns.index(name)] for row in result.rows)]


def _note(text: str) -> None:
    click.echo(printable(text), err=True)


COMMANDS: list[click.Command] = [topics, influencers, account, search, sql, status]
