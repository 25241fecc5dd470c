"""How much of the lake is about some accounts."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow.compute as pc

from followlens.lake.batches import read_contents
from followlens.lake.erasing import Eraser
from followlens.lake.schema import SCHEMAS
from followlens.storage import Storage

_OWN = ["account_id", "follower_id", "followee_id"]


@dataclass
class Footprint:
    counts: Counter[str] = field(default_factory=Counter)  # records by kind
    ids: set[str] = field(default_factory=set)  # as those records spell them


def footprint(storage: Storage, accounts: Eraser) -> Footprint:
    found = Footprint()
    for file in read_contents(storage).files:
        if file.kind != "removal":
            names = [name for name in _OWN if name in SCHEMAS[file.kind].names]
            for column in storage.read_table(file.path, names).columns:
                if len(ids := column.filter(accounts.is_account(column))):
                    found.counts[file.kind] += len(ids)
                    found.ids.update(pc.unique(ids).to_pylist())
    return found


def is_named(storage: Storage, accounts: Eraser) -> bool:
    """Whether any record would change, if only by a mention. Reads everything, if none would."""
    tables = ((file.kind, storage.read_table(file.path)) for file in read_contents(storage).files)
    return any(not accounts.apply(kind, table).equals(table) for kind, table in tables)
