"""Commands that measure how good the answers are."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from followlens.cli.asking import open_answers, run_option
from followlens.cli.options import options
from followlens.cli.output import format_option, print_rows
from followlens.cli.recommend import reposts

if TYPE_CHECKING:
    from followlens.evaluate.questions import Results


def _names(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(" ".join(given).lower().replace(",", " ").split()))


def _counts(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[int]:
    count: click.ParamType[int] = click.IntRange(1, 1000)
    return [count.convert(name, option, context) for name in _names(context, option, given)]


def _picture(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and not (path.suffix.lower() in (".png", ".svg", ".pdf") and path.parent.is_dir()):
        raise click.BadParameter("give a .png, .svg or .pdf file in a folder that exists.")
    return path


_file_argument = click.argument("file", type=click.Path(True, dir_okay=False, path_type=Path))
_RANKING_OPTIONS = [
    click.option(
        "--methods",
        "--method",
        multiple=True,
        callback=_names,
        help="Those to compare, with commas between.  [default: all that are trained]",
    ),
    click.option(
        "--max-queries",
        type=click.IntRange(1),
        default=400,
        show_default=True,
        help="Ask a fixed sample of this many.",
    ),
    click.option(
        "--figure",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_picture,
        help="Also draw the curves, to a .png, .svg or .pdf file.",
    ),
    format_option,
]
_TRAINING_OPTIONS = [
    click.option("--sweeps", type=int, help="[default: 500]"),
    click.option("--seed", type=int, help="[default: 0]"),
]


@click.group()
def evaluate() -> None:
    """Measure the quality of searches, topics and recommendations."""


@evaluate.command()
@_file_argument
@click.option("--prefix", default="", help="Only the categories whose names start with this.")
@options(run_option, *_RANKING_OPTIONS)
def categories(file: Path, prefix: str, **choices: Any) -> None:
    """Can a member's words find its category's other members?

    FILE is a CSV with the columns account_id and category.
    """
    from followlens.evaluate.labels import read_labels
    from followlens.evaluate.questions import category_questions

    labels = {k: v for k, v in read_labels(file, "category").items() if k.startswith(prefix)}
    _ask(lambda answers: category_questions(answers, labels), **choices)


@evaluate.command()
@_file_argument
@options(run_option, *_RANKING_OPTIONS)
def queries(file: Path, **choices: Any) -> None:
    """Do keyword searches find the right accounts?

    FILE is a CSV with the columns query and account_id.
    """
    from followlens.evaluate.labels import read_labels
    from followlens.evaluate.questions import keyword_questions

    labels = read_labels(file, "query")
    _ask(lambda answers: keyword_questions(answers, labels), **choices)


@evaluate.command()
@click.option("--topics", type=int, help="[default: by the corpus's size]")
@options(*_TRAINING_OPTIONS, *_RANKING_OPTIONS)
def links(
    methods: list[str], max_queries: int, figure: Path | None, format: str, **flags: Any
) -> None:
    """Can an account's words find follows that training did not see?

    Trains a model of its own on the newest corpus.
    """
    from followlens.pipeline.evaluation import evaluate_links
    from followlens.settings import load_settings

    settings = load_settings(methods=methods or None, **flags)
    _show(evaluate_links(settings, max_queries, _unless_all(methods)), figure, format)


@evaluate.command()
@click.option(
    "--topics",
    "counts",
    multiple=True,
    callback=_counts,
    help="Counts to compare, with commas between.  [default: by the corpus's size]",
)
@click.option("--seeds", type=click.IntRange(2, 100), default=3, show_default=True)
@options(*_TRAINING_OPTIONS, format_option)
def topics(counts: list[int], seeds: int, format: str, **flags: Any) -> None:
    """Do a topic's words go together, and come back with another seed?

    Trains a model of its own for each count and seed.
    """
    from followlens.pipeline.evaluation import evaluate_topics
    from followlens.settings import load_settings

    print_rows(evaluate_topics(load_settings(**flags), counts, seeds), format)


def _ask(
    questions_for: Any,
    run: int | None,
    methods: list[str],
    max_queries: int,
    figure: Path | None,
    format: str,
) -> None:
    from followlens.evaluate.questions import ask, sample

    with open_answers(run) as answers:
        asked = sample(questions_for(answers), max_queries)
        results = ask(answers, asked, _unless_all(methods))
    _show(results, figure, format)


def _unless_all(methods: list[str]) -> list[str]:
    return [] if "all" in methods else methods


def _show(results: "Results", figure: Path | None, format: str) -> None:
    from followlens.evaluate.questions import table

    rows = table(results)
    print_rows(rows, format, [*rows.columns[:9], "map_50"])
    if figure:
        from followlens.evaluate.figures import draw

        draw(results, figure)


evaluate.add_command(reposts)

COMMANDS: list[click.Command] = [evaluate]
