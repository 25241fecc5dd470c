"""Gives a run's topics their lasting ids and labels."""

from typing import Any

import numpy as np
import polars as pl
import pyarrow.compute as pc
from polars import col
from scipy import sparse

from followlens.catalog.database import Cursor
from followlens.models.block import Ints
from followlens.models.estimates import Floats
from followlens.models.labels import choose_labels
from followlens.models.matching import likeness, mark_weights, match_topics
from followlens.storage import Storage
from followlens.training.erasing import BLANK
from followlens.training.model import Model, model_path, read_topic_counts
from followlens.warehouse import history, partitions
from followlens.warehouse.ranking import rank_columns
from followlens.warehouse.tables import LEAST_COUNT

_MARKS = 100  # words of a topic, and as many accounts
_MOST_RETIRED = 300  # topics without a name that can still come back
_FAVOUR = 0.1  # for a topic of the previous run, over a retired one
_KINSHIP = 0.1  # added to the likeness of the topic that training started from
_SIGNATURE: dict[str, Any] = {
    "topic": pl.Int64,
    "weight": pl.Float64,
    "term": pl.String,
    "account_id": pl.String,
}


def name_topics(cursor: Cursor, storage: Storage, model: Model) -> Ints:
    """Each topic number's public id. A run that is loaded again keeps its ids and labels."""
    own, known = _signatures(storage, model), _known_signatures(cursor)
    history.start(cursor, storage, model)
    cursor.execute(
        "SELECT topic_id FROM catalog.topic_names WHERE run_id = %s ORDER BY topic_number",
        [model.run_id],
    )
    ids = np.array([row[0] for row in cursor])
    if len(ids) != model.topics:
        ids = _lasting_ids(cursor, model, own, known)
        _store_names(cursor, model.run_id, ids, own)
    history.descend(cursor, model.run_id)
    own = own.with_columns(topic=pl.Series(ids, dtype=pl.Int64).gather(own["topic"]))
    _store_signatures(cursor, model.run_id, ids, own, known)
    return ids


def _signatures(storage: Storage, model: Model) -> pl.DataFrame:
    """Each topic's marks, best first. Mentions stay out, since the account could be erased."""
    counts = read_topic_counts(storage, model.run_id)
    frames = [pl.DataFrame(schema=_SIGNATURE)]
    sides: list[tuple[str, str, Floats, Any]] = [
        ("vocabulary.parquet", "term", counts.words, 0),
        ("accounts.parquet", "account_id", counts.followees, counts.popularity),
    ]
    for file, column, table, elsewhere in sides:
        names = storage.read_table(model_path(model.run_id, file), [column])[column]
        top = rank_columns(table, LEAST_COUNT, 3 * _MARKS)
        totals = (table.sum(axis=1) + elsewhere)[top.rows]
        marks = {
            "topic": top.columns,
            "weight": mark_weights(top.counts, totals).astype(np.float64),
            column: pl.Series(pc.replace_substring(names.take(top.rows), "\0", " ")),
        }
        is_unfit = col(column).str.starts_with("@") if column == "term" else col(column) == BLANK
        fit = pl.DataFrame(marks).filter(~is_unfit, col("weight").is_finite())
        best = fit.sort("topic", -col("weight"), maintain_order=True)
        frames.append(best.filter(pl.int_range(pl.len()).over("topic") < _MARKS))
    return pl.concat(frames, how="diagonal_relaxed")


def _known_signatures(cursor: Cursor) -> pl.DataFrame:
    """By topic id: the current run's, or else that of the newest loaded run which has one."""
    cursor.execute("""
        SELECT topic_id, weight, term, account_id FROM published.signatures JOIN (
            SELECT DISTINCT ON (topic_id) topic_id, run_id FROM published.signatures
            WHERE run_id IN (SELECT run_id FROM catalog.runs WHERE is_loaded)
            ORDER BY topic_id, run_id IN (SELECT run_id FROM catalog.current_run) DESC, run_id DESC
        ) AS chosen USING (topic_id, run_id)
    """)
    return pl.DataFrame(list(map(tuple, cursor)), _SIGNATURE, orient="row")


def _lasting_ids(cursor: Cursor, model: Model, own: pl.DataFrame, known: pl.DataFrame) -> Ints:
    cursor.execute(
        "SELECT topic_id, topic_number, names.run_id IS NOT DISTINCT FROM %s"
        " FROM catalog.topic_names AS names"
        " JOIN history.runs ON names.run_id = previous_run_id WHERE runs.run_id = %s",
        [model.warm_start, model.run_id],
    )
    previous = cursor.fetchall()
    known_ids = np.union1d(known["topic"], [row[0] for row in previous]).astype(np.int64)
    favour, kinship = np.zeros((2, model.topics, len(known_ids)))
    for topic_id, number, is_base in previous:
        column = np.searchsorted(known_ids, topic_id)
        favour[:, column] = _FAVOUR
        if is_base and number < model.topics:
            kinship[number, column] = _KINSHIP

    both = pl.concat([own, known])
    items = both.select(pl.struct("term", "account_id").rank("dense")).to_series().to_numpy()
    rows = np.concatenate([own["topic"], model.topics + np.searchsorted(known_ids, known["topic"])])
    shape = model.topics + len(known_ids), len(both) + 1
    weights = sparse.csr_array((both["weight"].to_numpy(), (rows, items)), shape)
    alike = likeness(weights[: model.topics], weights[model.topics :])
    matches = match_topics(alike + kinship, favour)

    ids = np.append(known_ids, 0)[matches]
    cursor.execute(
        "SELECT nextval('catalog.topic_ids') FROM generate_series(1, %s)",
        [int(np.count_nonzero(matches < 0))],
    )
    ids[matches < 0] = [row[0] for row in cursor]
    return ids


def _store_names(cursor: Cursor, run_id: int, ids: Ints, own: pl.DataFrame) -> None:
    cursor.execute(
        "SELECT DISTINCT ON (topic_id) topic_id, label, has_name FROM catalog.topic_names"
        " WHERE topic_id = ANY (%s) ORDER BY topic_id,"
        " run_id IN (SELECT previous_run_id FROM history.runs WHERE run_id = %s) DESC, run_id DESC",
        [ids.tolist(), run_id],
    )
    earlier = cursor.fetchall()
    labels = {topic_id: label for topic_id, label, _ in earlier}
    names = {topic_id: label for topic_id, label, has_name in earlier if has_name}
    words: dict[int, list[str]] = {topic_id: [] for topic_id in ids.tolist()}
    for number, term in own.select("topic", "term").drop_nulls().iter_rows():
        words[ids[number]].append(term)
    unnamed = [topic_id for topic_id in words if topic_id not in names]
    chosen = choose_labels(
        [words[key] for key in unnamed], [labels.get(key) for key in unnamed], names.values()
    )
    labels |= dict(zip(unnamed, chosen, strict=True))
    cursor.execute(
        "DELETE FROM catalog.topic_names WHERE run_id = %(run)s;"
        "INSERT INTO catalog.topic_names (run_id, topic_number, topic_id, label, has_name)"
        " SELECT %(run)s, n - 1, id, label, id = ANY (%(named)s::integer[])"
        " FROM unnest(%(ids)s, %(labels)s) WITH ORDINALITY AS t (id, label, n)",
        {"run": run_id, "ids": [*words], "labels": [labels[k] for k in words], "named": [*names]},
    )


def _store_signatures(
    cursor: Cursor, run_id: int, ids: Ints, own: pl.DataFrame, known: pl.DataFrame
) -> None:
    """A trial passes on what it found, so that it does not change what an id stands for."""
    cursor.execute("SELECT is_trial FROM catalog.runs WHERE run_id = %s", [run_id])
    if cursor.fetchall()[0][0]:
        signatures = pl.concat([known, own.join(known, "topic", "anti")])
    else:
        absent = known.filter(~col("topic").is_in(ids.tolist()))
        cursor.execute(
            "SELECT topic_id FROM catalog.topic_names WHERE topic_id = ANY (%s) GROUP BY topic_id"
            " ORDER BY bool_or(has_name) DESC, max(run_id) DESC, topic_id"
            " LIMIT %s + (SELECT count(DISTINCT topic_id) FROM catalog.topic_names WHERE has_name)",
            [absent["topic"].unique().to_list(), _MOST_RETIRED],
        )
        signatures = pl.concat([own, absent.filter(col("topic").is_in([row[0] for row in cursor]))])
    table = signatures.rename({"topic": "topic_id"}).to_arrow()
    partitions.fill(cursor, "signatures", run_id, [{n: table[n] for n in table.column_names}])
