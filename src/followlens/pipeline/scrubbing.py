"""The steps of a purge outside the lake, one for each place that holds copies."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from psycopg2.sql import SQL, Identifier

from followlens.blocks.corpus import CORPORA
from followlens.blocks.scratch import SCRATCH
from followlens.catalog import frontier
from followlens.catalog.database import Database
from followlens.catalog.erasures import REVERSIBLE, Tombstone
from followlens.corpus.cache import cached_terms, prune_cache
from followlens.corpus.job import spelled
from followlens.lake.batches import LakeFile, list_files, read_contents
from followlens.lake.erasing import Eraser
from followlens.settings import Settings
from followlens.storage import Storage
from followlens.text.terms import spell_terms
from followlens.training.checkpoints import CHECKPOINTS
from followlens.training.erasing import mention_terms, scrub_model
from followlens.training.model import MODELS

# Messages can quote anything, so every word that names an account goes. People's own text loses
# only its mentions.
_MESSAGES = [
    ("catalog", "runs", "reason"),
    ("catalog", "crawl_runs", "error"),
    ("history", "searches", "query"),
]
_PROSE = [("published", "accounts", "bio"), ("catalog", "topic_names", "label")]


def own_words(storage: Storage, settings: Settings, eraser: Eraser) -> set[str]:
    """The terms that the lake has only from what is to be erased."""
    files = [file for file in read_contents(storage).files if file.kind in ("post", "term")]
    keep, staying = spelled(settings.keep_words), {}
    words = pl.Series(dtype=pl.String)

    def terms(file: LakeFile, rows: pl.Series) -> pl.Series:
        names = ["term"] if file.kind == "term" else ["text", "lang"]
        records = pl.DataFrame(storage.read_table(file.path, names))
        if file.kind == "term":
            return spell_terms(records["term"].filter(rows))
        each = cached_terms(storage, file.path, records, keep).filter(rows)
        return each.str.split(" ").explode().unique()

    for file in files:
        numbers = np.arange(file.rows)
        table = storage.read_table(file.path).append_column("row", pa.array(numbers))
        staying[file] = pl.Series(np.isin(numbers, eraser.apply(file.kind, table)["row"]))
        if not staying[file].all():
            words = pl.concat([words, terms(file, ~staying[file])]).unique()
    for file in files:
        if not words.is_empty():
            words = words.filter(~words.is_in(terms(file, staying[file]).implode()))
    return set(words.drop_nulls())


def scrub_database(
    database: Database, eraser: Eraser, words: set[str], due: Sequence[Tombstone]
) -> None:
    """What the tombstones' triggers leave: terms, the frontier, and text that names an account."""
    terms = sorted(words | mention_terms(eraser.account_ids))
    database.execute(
        "SELECT published.remove_terms(%(terms)s::text[]);"
        "UPDATE catalog.topic_names SET label = coalesce(("
        " SELECT string_agg(word, ', ') FROM string_to_table(label, ', ') AS word"
        " WHERE word <> ALL (%(terms)s::text[])), '(no words)')"
        " WHERE string_to_array(label, ', ') && %(terms)s::text[]",
        {"terms": terms},
    )
    accounts = [one for one in due if one.kind == "account"]
    if forgotten := [one.id for one in accounts if one.reason not in REVERSIBLE]:
        frontier.purge(database, forgotten)
    # A hidden account stays, to be rechecked. If it returns, all its posts are fetched again.
    database.execute(
        "UPDATE catalog.crawl_accounts SET mark = NULL WHERE account_id = ANY (%s)",
        [[one.id for one in accounts]],
    )
    for key, name in database.query("SELECT search_id, search_name FROM history.searches"):
        if accounts and (redacted := eraser.redact(name)) != name:
            rename = "UPDATE history.searches SET search_name = %s WHERE search_id = %s"
            database.execute(rename, [f"{redacted} {key}", key])  # names are unique
    for place in _MESSAGES + _PROSE if accounts else ():
        table, column = Identifier(*place[:2]), Identifier(place[2])
        is_message = place in _MESSAGES
        select = SQL("SELECT DISTINCT {1} FROM {0} WHERE {1} ~ %s").format(table, column)
        texts = [row[0] for row in database.query(select, ["." if is_message else "[@＠/]"])]
        cleaned = zip(texts, map(eraser.redact if is_message else eraser.scrub, texts), strict=True)
        if changes := {old: new for old, new in cleaned if new != old}:
            update = "UPDATE {0} SET {1} = new FROM unnest(%s, %s) AS t (old, new) WHERE {1} = old"
            database.execute(SQL(update).format(table, column), [[*changes], [*changes.values()]])


def drop_stale_terms(storage: Storage, settings: Settings) -> None:
    """The cached terms of the lake files that the purge replaced."""
    prune_cache(
        storage, [file.path for file in list_files(storage, "post")], spelled(settings.keep_words)
    )


def drop_corpora(storage: Storage, due: Sequence[Tombstone]) -> None:
    """With checkpoints and scratch. The next run makes a new corpus, since the erasures changed.

    A corpus that was built after a network's removals has left them out already, and stays.
    """
    for_good = any(one.reason not in REVERSIBLE for one in due)
    newest = max(one.erased_at for one in due)
    for name in storage.names(CORPORA):
        manifest = f"{CORPORA}/{name}/manifest.json"
        if "." in name:
            continue
        built_at = storage.filesystem.get_file_info(storage.locate(manifest)).mtime
        if for_good or built_at is None or built_at <= newest:
            storage.withdraw(f"{CORPORA}/{name}")
    if for_good:  # they hold only numbers, of no meaning without their corpus
        storage.delete(CHECKPOINTS)
    storage.delete(SCRATCH)


def scrub_models(storage: Storage, eraser: Eraser, words: set[str]) -> None:
    for name in storage.names(MODELS) if eraser.account_ids or words else ():
        scrub_model(storage, name, eraser, words)


def drop_leftovers(database: Database, storage: Storage, before: float) -> None:
    """Files that killed writers never finished, and Postgres's dead rows and sampled values."""
    for path in Path(storage.locate("")).rglob("*.partial") if storage.is_local else ():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < before:
                path.unlink()
    with database.session() as cursor:
        cursor.execute("SET statement_timeout = 0")
        cursor.execute("VACUUM (ANALYZE, SKIP_LOCKED)")
