"""The Tencent Weibo files of KDD Cup 2012, track 1: tab-separated numbers with no header."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from followlens.lake.networks import KDD_NETWORK
from followlens.lake.rejects import BadRow
from followlens.sources.formats import Reading
from followlens.sources.inputs import InputFile
from followlens.sources.options import NoRecordsError
from followlens.sources.records import Part
from followlens.sources.tables.delimited import CHUNK_BYTES, whole_lines

# Each line's fields, as a list, to one table.
Convert = Callable[[pa.Array], tuple[str, pa.Table]]

_WEIGHT_TO_COUNT = 100  # as in the FLDA paper
_WEIGHTED = r"\d+:\d{1,6}(\.\d+)?([eE]-\d+)?"


def _follows(fields: pa.Array) -> tuple[str, pa.Table]:
    ends = [pc.list_element(fields, 0), pc.list_element(fields, 1)]
    return "follow", pa.table(ends, ["follower_id", "followee_id"])


def _accounts(fields: pa.Array) -> tuple[str, pa.Table]:
    return "account", pa.table({"account_id": pc.list_element(fields, 0)})


def _listed(fields: pa.Array, position: int) -> tuple[pa.Array, pa.Array]:
    lists = pc.split_pattern(pc.ascii_rtrim(pc.list_element(fields, position), ";"), ";")
    return pc.list_element(fields, 0).take(pc.list_parent_indices(lists)), lists.flatten()


def _keywords(fields: pa.Array) -> tuple[str, pa.Table]:
    owners, entries = _listed(fields, 1)
    pairs = pc.split_pattern(entries, ":")
    weights = pc.list_element(pairs, 1).cast(pa.float64()).to_numpy()
    counts = np.maximum(np.rint(weights * _WEIGHT_TO_COUNT), 1).astype(np.int64)
    columns = {"account_id": owners, "term": pc.list_element(pairs, 0), "count": counts}
    return "term", pa.table(columns)


def _items(fields: pa.Array) -> tuple[str, pa.Table]:
    """An item is an account. Its category is a label for evaluation and is not read."""
    owners, terms = _listed(fields, 2)
    counted = pa.table({"account_id": owners, "term": terms}).group_by(
        ["account_id", "term"], use_threads=False
    )
    return "term", counted.aggregate([([], "count_all")]).rename_columns({"count_all": "count"})


# By name: what a line looks like, and its converter.
_FILES: dict[str, tuple[str, Convert | None]] = {
    "user_key_word": (rf"\d+\t{_WEIGHTED}(;{_WEIGHTED})*;?", _keywords),
    "item": (r"\d+\t\d+(\.\d+){2,}\t\d+(;\d+)*;?", _items),
    "user_profile": (r"\d+\t[^\t]*\t\d\t\d+\t\d+(;\d+)*", _accounts),
    "user_sns": (r"\d+\t\d+", _follows),
    "user_action": (r"\d+(\t\d+){4}", None),
    "rec_log": (r"\d+\t\d+\t-?[01]\t\d+", None),
}


def read_kdd(file: InputFile, start: str) -> Reading | None:
    lines = [line for line in start.splitlines()[:50] if line]
    for name, (pattern, convert) in _FILES.items():
        fitting = [line for line in lines if re.fullmatch(pattern, line)]
        # Only a name, or lists within a field, tell these from other rows of numbers.
        distinctive = name in file.base_name.lower() or any(re.search("[;:.]", x) for x in fitting)
        if len(fitting) * 2 > len(lines) and distinctive:
            if convert is None:
                raise NoRecordsError(f"KDD Cup's {name} holds no posts, follows or keywords.")
            return Reading(
                f"KDD Cup 2012 {name}", KDD_NETWORK, _parts(file, name, pattern, convert)
            )
    return None


def _parts(file: InputFile, name: str, pattern: str, convert: Convert) -> Iterator[Part]:
    first = 1
    with file.open_text() as stream:
        while chunk := whole_lines(stream, CHUNK_BYTES):
            text = pa.array([chunk.decode().removesuffix("\n")])
            lines = pc.ascii_trim_whitespace(pc.split_pattern(text, "\n").flatten())
            good = pc.match_substring_regex(lines, f"^{pattern}$")
            for row in pc.indices_nonzero(pc.invert(good)).to_pylist():
                if line := lines[row].as_py():
                    yield BadRow(first + row, f"not a line of {name}", line)
            yield convert(pc.split_pattern(lines.filter(good), "\t"))
            first += len(lines)
