"""What every task of one job is given, and the scratch tables that the tasks share.

Accounts and posts are known by 64-bit hashes of their ids, and times are seconds since 1970.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import polars as pl

from followlens.blocks.corpus import Corpus, posts_folder
from followlens.blocks.scratch import scratch_folder
from followlens.corpus.exchange import Exchange
from followlens.settings.recommend import RecommendSettings
from followlens.storage import Storage

DAY = 86_400
KEY = pl.UInt64


@dataclass(frozen=True)
class Job:
    storage: Storage
    corpus: Corpus
    settings: RecommendSettings
    scratch: str
    files: list[str]  # the corpus's posts. There are as many parts
    started: int

    @property
    def parts(self) -> range:
        return range(len(self.files))

    def seconds(self) -> pl.Expr:
        """A corpus post's time, or 0 if it has none that can be true."""
        seconds = pl.col("created_at").dt.epoch("s")
        return pl.when(seconds.is_between(1, self.started)).then(seconds).otherwise(0)

    def read_posts(self, part: int, columns: list[str] | None = None) -> pl.DataFrame:
        return pl.DataFrame(self.storage.read_table(self.files[part], columns))

    def exchange(self, name: str, parts: int | None = None) -> Exchange:
        return Exchange(self.storage, f"{self.scratch}/{name}", parts or len(self.files))

    def send(self, name: str, writer: str | int, rows: pl.DataFrame, account: str) -> None:
        """Each row goes to the part of the account in the column `account`."""
        self.exchange(name).write_to(writer, rows, rows[account] % len(self.files))

    def receive(self, name: str, part: int, schema: dict[str, Any]) -> pl.DataFrame:
        return self.exchange(name).read(part, **schema)

    def share(self, name: str, part: int, rows: pl.DataFrame) -> None:
        self.storage.write_table(f"{self.scratch}/{name}/{part:05}", rows.to_arrow(), durable=False)

    def piece(self, name: str, part: int) -> pl.DataFrame:
        return pl.DataFrame(self.storage.read_table(f"{self.scratch}/{name}/{part:05}"))

    def gather(self, name: str, **wanted: pl.Series) -> pl.DataFrame:
        """A shared table's rows that have a wanted value in any of the named columns."""
        is_wanted = pl.any_horizontal(
            pl.col(column).is_in(values.unique().implode()) for column, values in wanted.items()
        )
        return pl.concat(self.piece(name, part).filter(is_wanted) for part in self.parts)


def key(column: str | pl.Expr) -> pl.Expr:
    ids = pl.col(column) if isinstance(column, str) else column
    return pl.when(ids.is_not_null()).then(ids.hash())


@contextmanager
def open_job(storage: Storage, corpus: Corpus, settings: RecommendSettings) -> Iterator[Job]:
    """Writes nothing until a task does."""
    folder, now = posts_folder(corpus.corpus_id), int(time.time())
    files = [f"{folder}/{name}" for name in storage.names(folder)]
    # Tasks get these settings alone, as the others can hold passwords.
    own = RecommendSettings(**settings.model_dump(include=set(RecommendSettings.model_fields)))
    with scratch_folder(storage) as scratch:
        yield Job(storage, corpus, own, scratch, files, now)
