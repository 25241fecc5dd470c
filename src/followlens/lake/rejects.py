"""Rows that could not be read, kept beside the batch that they belong to."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

FOLDER = "rejects"
_MAX_TEXT = 1000


@dataclass(frozen=True, slots=True)
class BadRow:
    line: int  # from 1; in a Parquet file, the record's position
    cause: str
    text: str = ""  # the row itself; left out where it could be a private post


def rejects_path(batch: int) -> str:
    """In a folder of its own, with which a killed writer's unfinished file can be deleted."""
    return f"{FOLDER}/{batch}/rows.jsonl"


def encode(source: str, rows: Iterable[BadRow]) -> bytes:
    records = (
        {"file": source, "line": row.line, "cause": row.cause, "row": row.text[:_MAX_TEXT]}
        for row in rows
    )
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return lines.encode(errors="replace")
