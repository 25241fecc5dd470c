"""Commands that answer from the published run."""

import sys

import click

from followlens.cli.asking import filled, limit_option, naming, note, open_answers, run_option
from followlens.cli.output import format_option, print_rows

_method_option = click.option(
    "--method",
    help="blend (the default), flda, audience, text, followers, link-lda, tspr or twitterrank.",
)


@click.command()
@run_option
@format_option
def topics(run: int | None, format: str) -> None:
    """List the topics and their words."""
    with open_answers(run) as answers:
        print_rows(
            answers.topics(), format, ["topic_id", "label", "word_share", "link_share", "top_words"]
        )


@click.command()
@click.argument("topic")
@limit_option
@run_option
@format_option
def influencers(topic: str, limit: int, run: int | None, format: str) -> None:
    """Rank a topic's influencers. TOPIC is an id, a label or a word of one."""
    with open_answers(run) as answers:
        result = answers.influencers(topic, limit)
    if result.rows:
        note(f"Topic {result.rows[0][0]}: {result.rows[0][1]}")
    shown = ["rank", *naming(result), "influence", "topic_followers", "followers"]
    print_rows(result, format, shown + filled(result, "name"))


@click.command()
@click.argument("handle")
@run_option
@format_option
def account(handle: str, run: int | None, format: str) -> None:
    """Show an account's influence and interests. HANDLE may be an id."""
    with open_answers(run) as answers:
        profile, by_topic = answers.account(handle), answers.account_topics(handle)
    if format == "table":
        shown = [*naming(profile), "followers", "following", "post_count", "content_share"]
        print_rows(profile, format, shown + filled(profile, "name"))
        click.echo()
    shown = ["topic_id", "label", "rank", "topic_followers", "influence", "interest"]
    print_rows(by_topic, format, shown)


@click.command()
@click.argument("words", nargs=-1, required=True)
@_method_option
@limit_option
@run_option
@format_option
def search(
    words: tuple[str, ...], method: str | None, limit: int, run: int | None, format: str
) -> None:
    """Rank the accounts that people interested in WORDS follow."""
    query = " ".join(words)
    with open_answers(run) as answers:
        result = answers.search(query, limit, method)
        if remark := answers.search_note(query, result):
            note(remark)
    if result.rows or format != "table":
        print_rows(result, format, ["rank", *naming(result), "score", "reason"])


@click.command()
@click.argument("handle")
@_method_option
@limit_option
@run_option
@format_option
def similar(handle: str, method: str | None, limit: int, run: int | None, format: str) -> None:
    """Search with an account's own words. HANDLE may be an id."""
    with open_answers(run) as answers:
        result = answers.similar(handle, limit, method)
    if not result.rows:
        note("The account has no words that lead to another, so nobody is ranked.")
    if result.rows or format != "table":
        print_rows(result, format, ["rank", *naming(result), "score", "reason"])


@click.command()
@click.argument("query")
@run_option
@format_option
def sql(query: str, run: int | None, format: str) -> None:
    """Run any query as the analyst role. With -, read it from standard input."""
    if query == "-":
        query = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    with open_answers(run, as_analyst=True) as answers:
        print_rows(answers.sql(query), format)


COMMANDS: list[click.Command] = [topics, influencers, account, search, similar, sql]
