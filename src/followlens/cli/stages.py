"""Commands that run the pipeline's stages."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from followlens.cli.options import RUN_ID, options

if TYPE_CHECKING:
    from followlens.catalog.runs import Run
    from followlens.settings import Settings

log = logging.getLogger(__name__)

_WORKER_OPTIONS = [
    click.option(
        "--engine",
        type=click.Choice(["auto", "threads", "spark"]),
        help="auto builds the corpus on Spark, and sweeps in threads if Spark's master is local.",
    ),
    click.option("--workers", type=int, help="Cores to use.  [default: all]"),
]
_TRAINING_OPTIONS = [
    click.option("--topics", type=int, help="[default: 5 to 100, by the corpus's size]"),
    click.option("--sweeps", type=int, help="[default: 500, or 100 from a warm start]"),
    click.option("--seed", type=int, help="One seed gives one result.  [default: 0]"),
    click.option("--alpha", type=float, help="Prior on an account's topics."),
    click.option("--beta", type=float, help="Prior on a topic's words."),
    click.option("--gamma", type=float, help="Prior on a topic's followees."),
    click.option("--epsilon", type=float, help="Prior on popularity."),
    click.option("--rho", type=float, help="Prior on an account's share of topical follows."),
    click.option(
        "--methods", help="More search methods to train: all, or link-lda,tspr,twitterrank."
    ),
    click.option("--fresh", is_flag=True, help="No warm start, and no resuming."),
    *_WORKER_OPTIONS,
]


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@options(*_TRAINING_OPTIONS)
def run(paths: tuple[Path, ...], fresh: bool, **flags: Any) -> None:
    """Import PATHS, build the corpus, train and publish."""
    settings = _settings(**flags)
    from followlens.pipeline.ingest import import_paths
    from followlens.pipeline.nightly import model_and_publish

    if paths:
        log.info(import_paths(settings, paths))
    _report(model_and_publish(settings, fresh=fresh))
    log.info("Next: `followlens topics`, or `followlens search WORDS`.")


@click.command()
@options(*_WORKER_OPTIONS)
def corpus(**flags: Any) -> None:
    """Turn the lake into a corpus to train on."""
    from followlens.pipeline.corpus import make_corpus

    click.echo(make_corpus(_settings(**flags)))


@click.command()
@options(*_TRAINING_OPTIONS)
@click.option("--run", "run_id", type=RUN_ID, help="Go on with this run, with its own settings.")
def train(fresh: bool, run_id: int | None, **flags: Any) -> None:
    """Train a model on the newest corpus.

    An interrupted run resumes when the same command is given again.
    """
    settings = _settings(**flags)
    from followlens.pipeline.training import choose_run, train_run

    _report(train_run(settings, run_id or choose_run(settings, fresh=fresh).run_id))


@click.command()
@click.argument("run_id", metavar="[RUN]", type=RUN_ID, required=False)
@click.option("--force", is_flag=True, help="Even if the checks refuse the run.")
def publish(run_id: int | None, force: bool) -> None:
    """Check the newest trained run, or RUN, and show it to analysts."""
    from followlens.pipeline.publishing import publish_run

    _report(publish_run(_settings(), run_id, force=force))


@click.command()
@click.argument("run_id", metavar="[RUN]", type=RUN_ID, required=False)
def rollback(run_id: int | None) -> None:
    """Go back to the previous published run, or to RUN.

    The next run starts from it too.
    """
    from followlens.pipeline.publishing import roll_back

    _report(roll_back(_settings(), run_id))


def _settings(**flags: Any) -> "Settings":
    from followlens.settings import load_settings

    return load_settings(**flags)


def _report(run: "Run") -> None:
    state = "current" if run.is_current else "rolled back" if run.is_withdrawn else run.status
    click.echo(
        f"Run {run.run_id} is {state}: {run.topics} topics "
        f"from {run.token_count:,} words and {run.link_count:,} follows."
    )


COMMANDS: list[click.Command] = [run, corpus, train, publish, rollback]
