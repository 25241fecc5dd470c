"""What every task of one corpus job is given."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl

from followlens.corpus.exchange import Exchange
from followlens.corpus.identities import Identities
from followlens.storage import Storage

TIME = pl.Datetime("us", "UTC")


@dataclass(frozen=True)
class Job:
    storage: Storage
    corpus_id: str
    scratch: str
    parts: int  # sets the tasks' size, never the result
    since: datetime | None
    keep_words: list[str]
    stop_words: list[str]
    mention_terms: bool

    def exchange(self, name: str, parts: int | None = None) -> Exchange:
        return Exchange(self.storage, f"{self.scratch}/{name}", parts or self.parts)

    def identities(self) -> Identities:
        return Identities.load(self.storage, f"{self.scratch}/identities")

    def put(self, name: str, rows: pl.DataFrame) -> None:
        self.storage.write_table(f"{self.scratch}/{name}", rows.to_arrow(), durable=False)

    def get(self, name: str) -> pl.DataFrame:
        return pl.DataFrame(self.storage.read_table(f"{self.scratch}/{name}"))
