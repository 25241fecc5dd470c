"""Questions with known answers, and how each method's SQL ranking meets them."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from followlens.catalog.database import Rows
from followlens.errors import FollowlensError
from followlens.evaluate.metrics import average_precision, interval, ratio_interval
from followlens.warehouse.answers import Answers

log = logging.getLogger(__name__)

DEPTHS = 20, 50
_SESSIONS = 2

Item = TypeVar("Item")
Labels = Mapping[str, set[str]]


class Question(NamedTuple):
    function: Literal["search_influencers", "similar_accounts"]
    query: str
    right: frozenset[str]
    group: str  # questions of one group share their answers, so they are not independent
    ignored: frozenset[str] = frozenset()  # neither right nor wrong


class Results(NamedTuple):
    questions: list[Question]
    hits: dict[str, NDArray[np.bool_]]  # by method: (question, rank)


def category_questions(answers: Answers, categories: Labels) -> list[Question]:
    """The FLDA paper's protocol: a member's words should find the category's other members."""
    categories, writers = _resolved(answers, categories)
    return [
        Question("similar_accounts", member, frozenset(members - {member}), category)
        for category, members in sorted(categories.items())
        for member in sorted(members & writers)
        if len(members) > 1
    ]


def keyword_questions(answers: Answers, queries: Labels) -> list[Question]:
    return [
        Question("search_influencers", query, frozenset(right), query)
        for query, right in sorted(_resolved(answers, queries)[0].items())
        if right
    ]


def sample(items: Sequence[Item], most: int) -> list[Item]:
    return [items[n] for n in sorted(np.random.default_rng(0).permutation(len(items))[:most])]


def ask(answers: Answers, questions: list[Question], methods: Sequence[str] = ()) -> Results:
    """By default, with every method that the run was trained for."""
    if not questions:
        raise FollowlensError(
            "There is nothing to ask: a query needs a right answer in this run, and a category two "
            "members, one of them with words. Check the file's ids against analytics.accounts."
        )
    depth = max(DEPTHS)

    def hits_of(question: Question, method: str) -> list[bool]:
        found = answers.sql(
            f"SELECT account_id FROM analytics.{question.function}(%s, %s, %s) ORDER BY rank",
            [question.query, min(depth + len(question.ignored), 100_000), method],
        )
        hits = [id in question.right for (id,) in found.rows if id not in question.ignored]
        return (hits + [False] * depth)[:depth]

    hits = {}
    with ThreadPoolExecutor(_SESSIONS) as pool:
        for method in methods or [row[0] for row in answers.methods().rows if row[2]]:
            log.info("Asking %s %d questions", method, len(questions))
            hits[method] = np.array(list(pool.map(hits_of, questions, [method] * len(questions))))
    return Results(questions, hits)


def scores(results: Results, method: str, k: int) -> NDArray[np.float64]:
    counts = np.array([len(question.right) for question in results.questions])
    return average_precision(results.hits[method], counts, k).astype(np.float64)


def table(results: Results) -> Rows:
    """A row for each method. Ratios are to `flda`, or without it to the first method."""
    reference = "flda" if "flda" in results.hits else next(iter(results.hits))
    groups = [question.group for question in results.questions]
    drawn = groups if len(set(groups)) > 1 else None
    columns = ["method", "queries"]
    for k in DEPTHS:
        columns += [
            f"{name}_{k}{end}" for name in ("map", "ratio") for end in ("", "_low", "_high")
        ]
        columns.append(f"found_{k}")
    rows = []
    for method, hits in results.hits.items():
        figures: list[float] = []
        for k in DEPTHS:
            own, base = scores(results, method, k), scores(results, reference, k)
            figures += [own.mean(), *interval(own, drawn)]
            figures.append(own.mean() / base.mean() if base.any() else np.nan)
            figures += [*ratio_interval(own, base, drawn), hits[:, :k].sum(1).mean()]
        finite = [float(figure) if np.isfinite(figure) else None for figure in figures]
        rows.append([method, len(groups), *finite])
    return Rows(columns, rows)


def _resolved(answers: Answers, labels: Labels) -> tuple[dict[str, set[str]], set[str]]:
    """The labels by id, less accounts that the run lacks; and those of them that have words."""
    answers.topics()  # says so if nothing is published
    names = sorted(set().union(*labels.values()))
    rows = answers.sql(
        "SELECT asked, account_id, token_count > 0 FROM unnest(%s::text[]) AS asked, LATERAL ("
        " SELECT * FROM analytics.accounts"
        " WHERE account_id = asked OR lower(ltrim(handle, '@')) = lower(ltrim(asked, '@'))"
        " ORDER BY account_id = asked DESC, account_id LIMIT 1) AS found",
        [[name.replace("\0", " ") for name in names]],
    ).rows
    ids = {name: account_id for name, account_id, _ in rows}
    if missing := len(names) - len(ids):
        log.info(f"{missing:,} of the file's {len(names):,} accounts are not in this run")
    known = {label: {ids[name] for name in group if name in ids} for label, group in labels.items()}
    return known, {account_id for _, account_id, has_words in rows if has_words}
