"""Turns a table's rows into records and bad rows, a chunk at a time."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from followlens.lake.rejects import BadRow
from followlens.lake.schema import SCHEMAS
from followlens.sources.options import ReadOptions
from followlens.sources.records import Part
from followlens.sources.tables import cells
from followlens.sources.tables.columns import Layout
from followlens.sources.tables.times import TimeParser
from followlens.sources.x.text import CUT_WORD, ENTITIES, REPOST_PREFIX, UNKNOWN_POST

Columns = dict[str, pa.Array]

_NOT_PUBLIC = "private direct followers followers_only followers-only limited protected true 1"
_TOTAL = re.compile(r"\s*(grand )?totals?:?\s*", re.IGNORECASE)
# Each account that a kind needs: its id's field and its handle's.
_ACCOUNT = [("account_id", "handle")]
_ENDS = [("follower_id", "follower_handle"), ("followee_id", "followee_handle")]
_IDS = {"account_id", "follower_id", "followee_id", "post_id", "repost_of", "reply_to", "quote_of"}
_TARGETS = ["target_account_id", "reposted_account_id", "replied_account_id"]


class RowReader:
    """One a table."""

    def __init__(self, options: ReadOptions) -> None:
        self._times = TimeParser(options.date_order)

    def read(
        self,
        layout: Layout,
        raw: Mapping[int, pa.Array],
        lines: Callable[[], Sequence[int]],
    ) -> Iterator[Part]:
        """`raw` holds columns by position. `lines` is asked only if a row is bad."""
        given = {field: raw[position] for field, position in layout.positions.items()}
        size = len(next(iter(given.values())))
        if not size:
            return
        problems = cells.Problems()
        columns = {field: self._clean(field, column, problems) for field, column in given.items()}
        accounts = _ENDS if layout.kind == "follow" else _ACCOUNT
        for id_field, handle_field in accounts:
            _fill_id(columns, id_field, handle_field, problems)
        if layout.kind == "term":
            for field in ("term", "count"):
                problems.note(columns[field].is_null(), f"no {field}")
        if layout.kind == "post":
            problems.note(columns["text"].is_null(), "no text")
            _mark_reposts(columns)
        first = raw.get(0)
        if first is not None and _TOTAL.fullmatch(str(first[-1].as_py())):
            problems.causes[size - 1] = "a row of totals"

        unwanted = _repeated_headers(layout, given)
        if "visibility" in columns:
            unwanted |= _mask(columns["visibility"])
        if layout.kind == "term":
            unwanted |= _mask(pc.equal(columns["count"], 0))
        bad = sorted(row for row in problems.causes if not unwanted[row])
        yield from _bad_rows(bad, given, problems, lines)
        unwanted[bad] = True
        table = pa.table(columns)
        yield from _records(layout.kind, table.filter(~unwanted) if unwanted.any() else table)

    def _clean(self, field: str, column: pa.Array, problems: cells.Problems) -> pa.Array:
        if field in _IDS or field in _TARGETS:
            return cells.ids(column, field, problems)
        if field.endswith("handle"):
            return cells.handles(column)
        match field:
            case "text":
                return _unescaped(cells.as_text(column))
            case "created_at":
                given = column if pa.types.is_temporal(column.type) else cells.values(column)
                times = self._times.parse(given)
                unread = pc.and_(times.is_null(), given.is_valid())
                problems.note(
                    unread, "created_at {} is no known date; write it as 2024-01-31", given
                )
                return times
            case "count" | "follower_count":
                return cells.counts(column, field, problems)
            case "mentions":
                return cells.id_lists(column)
            case "visibility":
                return cells.is_one_of(column, _NOT_PUBLIC)
            case "is_bot":
                return cells.is_one_of(column, "true t yes y 1")
            case "lang":
                return pc.utf8_lower(cells.values(column))
        return cells.words(column)


def _fill_id(columns: Columns, field: str, handle: str, problems: cells.Problems) -> None:
    if handle in columns:
        by_handle = cells.handle_ids(columns[handle])
        columns[field] = pc.coalesce(columns.get(field, cells.NULL), by_handle)
    problems.note(columns[field].is_null(), f"no {field}")


def _unescaped(text: pa.Array) -> pa.Array:
    """Most tables of posts began as X's API output, which escapes three characters."""
    _, offsets, data = text.buffers()
    if data is None:
        return text
    starts = np.frombuffer(offsets, np.int32)[text.offset : text.offset + len(text) + 1]
    found = np.flatnonzero(np.frombuffer(data, np.uint8)[starts[0] : starts[-1]] == ord("&"))
    if not len(found):
        return text
    rows = pa.array(np.unique(np.searchsorted(starts, found + starts[0], "right") - 1))
    changed = text.take(rows)
    for entity, character in ENTITIES:
        changed = pc.replace_substring(changed, entity, character)
    return cells.rewrite(text, rows, changed)


def _mark_reposts(columns: Columns) -> None:
    """`RT @handle: ` marks a repost even where no column does."""
    text = columns["text"]
    nothing = pa.nulls(len(text), pa.string())
    targets = [columns.pop(field) for field in _TARGETS if field in columns]
    rows = pc.indices_nonzero(pc.starts_with(text, "RT @"))
    rows = rows.filter(pc.match_substring_regex(text.take(rows), REPOST_PREFIX))
    if len(rows):
        reposts = text.take(rows)
        authors = cells.handle_ids(pc.extract_regex(reposts, REPOST_PREFIX).field("handle"))
        targets.append(cells.rewrite(nothing, rows, authors))
        unknown = cells.rewrite(nothing, rows, pa.repeat(UNKNOWN_POST, len(rows)))
        columns["repost_of"] = pc.coalesce(columns.get("repost_of", nothing), unknown)
        original = pc.replace_substring_regex(reposts, REPOST_PREFIX, "", max_replacements=1)
        columns["text"] = cells.rewrite(
            text, rows, pc.replace_substring_regex(original, CUT_WORD, "")
        )
    if targets:
        columns["target_account_id"] = pc.coalesce(*targets)


def _repeated_headers(layout: Layout, given: Columns) -> np.ndarray:
    """Files that were joined end to end repeat their header."""
    repeated = np.ones(len(next(iter(given.values()))), bool)
    for field, column in given.items():
        if not pa.types.is_string(column.type) or not repeated.any():
            return np.zeros_like(repeated)
        repeated &= _mask(pc.equal(column, layout.header[layout.positions[field]]))
    return repeated


def _mask(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def _bad_rows(
    rows: list[int], given: Columns, problems: cells.Problems, lines: Callable[[], Sequence[int]]
) -> Iterator[BadRow]:
    if not rows:
        return
    numbers = lines()
    for row, values in zip(rows, pa.table(given).take(rows).to_pylist(), strict=True):
        shown = [str(value).strip() for value in values.values() if value is not None]
        if any(shown):  # an empty row is no fault
            yield BadRow(int(numbers[row]), problems.causes[row], ", ".join(filter(None, shown)))


def _records(kind: str, table: pa.Table) -> Iterator[Part]:
    yield kind, table.select([name for name in SCHEMAS[kind].names if name in table.column_names])
    if kind == "account":
        return
    for id_field, handle_field in _ENDS + _ACCOUNT:
        if handle_field in table.column_names:
            pairs = table.select([id_field, handle_field]).rename_columns(["account_id", "handle"])
            distinct = pairs.drop_null().group_by(pairs.column_names, use_threads=False)
            yield "account", distinct.aggregate([])
