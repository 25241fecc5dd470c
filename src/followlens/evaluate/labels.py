"""Reads a table of right answers: which accounts belong to each category or query."""

import csv
import io
from collections import defaultdict
from itertools import islice
from pathlib import Path

import pyarrow as pa

from followlens.errors import FollowlensError

_ACCOUNT_COLUMNS = ["account_id", "account", "user_id", "id", "handle"]
_HEADER_ROWS = 20


def read_labels(path: Path, column: str) -> dict[str, set[str]]:
    """The ids or handles for each value of `column`. The file may be compressed."""
    try:
        with pa.input_stream(path) as stream:
            text = stream.read().decode("utf-8-sig")
        for separator in ",\t;|":
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
            for row in islice(rows, _HEADER_ROWS):
                names = [cell.strip().lower().replace(" ", "_") for cell in row]
                accounts = [names.index(name) for name in _ACCOUNT_COLUMNS if name in names]
                if accounts and column in names:
                    return _grouped(list(rows), names.index(column), accounts[0])
    except (UnicodeError, csv.Error) as error:
        raise FollowlensError(f"{path} is not CSV in UTF-8 ({error}). Save it as that.") from None
    raise FollowlensError(f"{path} needs a header with the columns `{column}` and `account_id`.")


def _grouped(rows: list[list[str]], label: int, account: int) -> dict[str, set[str]]:
    groups = defaultdict(set)
    for row in rows:
        if len(row) > max(label, account) and row[label].strip() and row[account].strip():
            groups[row[label].strip()].add(row[account].strip())
    return dict(groups)
