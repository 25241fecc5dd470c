"""The `demo` command."""

import logging
import shlex

import click

from followlens.cli.output import print_rows

log = logging.getLogger(__name__)

_TOPIC = "coffee"
_QUERY = "sourdough starter"
_BEST_SERVED = """
    SELECT handle, rank, text, reason FROM analytics.recommended_posts
    WHERE rank <= 3 AND account_id = (
        SELECT account_id FROM analytics.recommended_posts ORDER BY score DESC, account_id LIMIT 1
    )
    ORDER BY rank
"""


@click.command()
def demo() -> None:
    """Run the whole pipeline on a simulated network, in a home of its own."""
    from followlens.local.postgres import PrivatePostgres, open_database
    from followlens.pipeline.demo import SHAPE, demo_settings, run_demo
    from followlens.settings import load_settings
    from followlens.warehouse.answers import Answers

    settings = demo_settings(load_settings())
    log.info(f"Simulating a network of {SHAPE.accounts:,} accounts")
    try:
        run_demo(settings)
        with open_database(settings) as database:
            answers = Answers(database)
            posts = answers.sql(_BEST_SERVED)
            click.echo("All accounts and posts here are simulated.")
            for title, rows, shown in (
                ("Topics", answers.topics(), ["topic_id", "top_words"]),
                (
                    f"Influential on {_TOPIC}",
                    answers.influencers(_TOPIC, 5),
                    ["rank", "handle", "influence", "topic_followers", "followers"],
                ),
                ("Popular whatever the topic", answers.popular(3), ["rank", "handle", "followers"]),
                (f"Search: {_QUERY}", answers.search(_QUERY, 5), ["rank", "handle", "reason"]),
                (
                    f"Posts for {posts.rows[0][0] if posts.rows else 'nobody'}",
                    posts,
                    ["rank", "text", "reason"],
                ),
            ):
                click.secho(f"\n{title}", bold=True)
                print_rows(rows, "table", shown)
    finally:
        PrivatePostgres(settings).stop()
    home = shlex.quote(str(settings.home))
    click.echo(f"\nAsk more: FOLLOWLENS_HOME={home} followlens search telescope")


COMMANDS: list[click.Command] = [demo]
