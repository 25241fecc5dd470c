"""CSV and its relatives, with a header, or without one as in edge lists."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from followlens.lake.rejects import BadRow
from followlens.sources.formats import Reading
from followlens.sources.inputs import InputFile
from followlens.sources.options import RefusedError
from followlens.sources.overlap import read_ahead
from followlens.sources.records import Part
from followlens.sources.tables.columns import Layout, explain, find_layout
from followlens.sources.tables.rows import RowReader

HEADER_ROWS = 30  # how far down a header is looked for
CHUNK_BYTES = 4 << 20
MAX_ROW_BYTES = 1 << 20
_SEPARATORS = ",\t;| "
_COMMENT = ("#", "%")
_EDGE_END = re.compile(r"\d[\d.,]*([eE]\+?\d+)?|@[\w.@-]+|did:\S+|https://\S+")
_EDGE_FILE = re.compile(r"(edge|follow).*\.txt|\.edge", re.IGNORECASE)


@dataclass(frozen=True)
class _Dialect:
    layout: Layout
    separator: str
    skipped_lines: int
    padded: bool = False  # a space follows each separator


def read_delimited(file: InputFile, start: str) -> Reading:
    dialect = _find_dialect(file, start)
    name = (
        f"table of {dialect.layout.kind}s" if any(dialect.layout.header) else "list with no header"
    )
    return Reading(name, None, _parts(file, dialect))


def _find_dialect(file: InputFile, start: str) -> _Dialect:
    """The separator is the one under which some early row reads as a header."""
    chosen = file.options.columns
    lines = list(islice(io.StringIO(start, newline="\n"), 10 * HEADER_ROWS))
    by_position = any(name.isdecimal() for name in chosen.values())
    seen = []
    for number, line in enumerate(lines[:HEADER_ROWS], 1):
        for separator in _SEPARATORS:
            row = _split(line, separator)
            if separator == " ":
                # Words in a title are no header.
                if re.search(r"[,\t;|]", line) or len(row) > 4:
                    continue
                row = [name for name in row if name != "#"]
            else:
                seen.append(row)
            layout = find_layout(row, {} if by_position else chosen)
            titled = separator == " " and any(re.search(r"[,\t;|]", x) for x in lines[number:][:2])
            if layout and not titled:
                layout = find_layout(row, chosen) or layout
                return _Dialect(layout, separator, number, f"{separator} " in line)
    if dialect := _headless(file, lines, by_position):
        return dialect
    raise explain(sorted(seen, key=lambda row: len(row) < 2), chosen, file.base_name)


def _headless(file: InputFile, lines: list[str], by_position: bool) -> _Dialect | None:
    body = [(n, line) for n, line in enumerate(lines) if line.strip() and line[0] not in _COMMENT]
    for separator in _SEPARATORS if body else "":
        rows = [_split(line.strip(), separator) for _, line in body]
        width = len(rows[0])
        pairs = [row for row in rows if len(row) == 2]
        if by_position:
            layout = find_layout([""] * width, file.options.columns)
        elif width == 2 and len(pairs) * 2 > len(rows) and _are_edges(pairs, file.base_name):
            layout = Layout("follow", ["", ""], {"follower_id": 0, "followee_id": 1})
        else:
            ruined = next(
                (cell for cell in rows[0] if re.fullmatch(r"[\d.]+[eE]\+\d+", cell)), None
            )
            if ruined:
                raise RefusedError(
                    f"line {body[0][0] + 1}: {ruined} looks like an id that was turned into a "
                    "number and lost digits, likely by a spreadsheet. Export ids as text."
                )
            continue
        if layout:
            return _Dialect(layout, separator, body[0][0], f"{separator} " in body[0][1])
    return None


def _are_edges(pairs: list[list[str]], file_name: str) -> bool:
    ids = [all(_EDGE_END.fullmatch(end.strip()) for end in pair) for pair in pairs]
    # A first row unlike the others is a header that was not understood.
    return (
        sum(ids) * 2 > len(ids) if ids[0] else not any(ids) and bool(_EDGE_FILE.search(file_name))
    )


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _parts(file: InputFile, dialect: _Dialect) -> Iterator[Part]:
    rows = RowReader(file.options)
    line = dialect.skipped_lines + 1
    with file.open_text() as stream:
        for _ in range(dialect.skipped_lines):
            stream.readline()
        parsed = ((chunk, *_parse(chunk, dialect)) for chunk in _chunks(stream, dialect))
        for chunk, columns, uneven in read_ahead(parsed):
            yield from _read_rows(columns, uneven, dialect, rows, line)
            line += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))


def whole_lines(stream: IO[bytes], size: int) -> bytes:
    block = stream.read(size)
    rest = stream.readline(MAX_ROW_BYTES)
    if len(rest) == MAX_ROW_BYTES:
        raise RefusedError("a line is over 1 MB long, so this is no table of records.")
    return block + rest


def _chunks(stream: IO[bytes], dialect: _Dialect) -> Iterator[bytes]:
    """Whole rows, in which every opening quote is closed.

    Tools that never quote leave quotes at the start of a text. A CSV parser would take one for
    an opening quote and swallow the rows that follow, so such a field is quoted here.
    """
    separator = re.escape(dialect.separator).encode()
    quoted = rb'"[^"]*+(?:""[^"]*+)*+'
    sound = re.compile(
        rb'(?:[^"]*+(?:(?<=[^%b\n])"|%b"(?= *+(?:[%b\r\n]|\Z)|%b)))*+[^"]*+'
        % (separator, quoted, separator, separator)
    )
    unclosed = re.compile(quoted + rb"\Z")
    bare = re.compile(rb"[^%b\r\n]*" % separator)

    def read(size: int) -> bytes:
        return _tidy(whole_lines(stream, size), dialect)

    while chunk := read(CHUNK_BYTES):
        pieces, done, position = [], 0, 0
        while (position := sound.match(chunk, position).end()) < len(chunk):  # type: ignore[union-attr]
            goes_on = len(chunk) - position < MAX_ROW_BYTES and unclosed.match(chunk, position)
            if goes_on and (more := read(len(chunk) - position)):
                pieces.append(chunk[done:position])
                chunk, done, position = chunk[position:] + more, 0, 0
                continue
            field = bare.match(chunk, position)[0]  # type: ignore[index]
            pieces += [chunk[done:position], b'"%b"' % field.replace(b'"', b'""')]
            done = position = position + len(field)
        yield b"".join([*pieces, chunk[done:]])


def _tidy(lines: bytes, dialect: _Dialect) -> bytes:
    if dialect.separator == " ":  # columns may be aligned with runs of spaces
        if b"  " in lines or b" \n" in lines or b" \r" in lines or b"\n " in lines:
            return re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", lines)
        return lines.strip(b" ")
    if dialect.padded:
        separator = dialect.separator.encode()
        return re.sub(re.escape(separator) + rb' +(?="(?:"")*+[^"])', separator, lines)
    return lines


def _parse(chunk: bytes, dialect: _Dialect) -> tuple[list[pa.Array], list[arrow_csv.InvalidRow]]:
    """The columns, and the rows that have too many or too few."""
    names = [str(position) for position in range(len(dialect.layout.header))]
    uneven: list[arrow_csv.InvalidRow] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    try:
        pa.array([chunk], pa.binary()).cast(pa.string())
    except pa.ArrowInvalid:
        raise UnicodeError from None
    table = arrow_csv.read_csv(
        pa.BufferReader(chunk),
        arrow_csv.ReadOptions(use_threads=False, block_size=len(chunk) + 1, column_names=names),
        arrow_csv.ParseOptions(
            delimiter=dialect.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    if dialect.padded:
        columns = [pc.ascii_ltrim(column, " ") for column in columns]
    if dialect.layout.kind == "follow" and b"#" in chunk:
        comments = pc.match_substring_regex(columns[0], "^#( |$)")
        columns = [pc.if_else(comments, "", column) for column in columns]
    return columns, uneven


def _read_rows(
    columns: list[pa.Array],
    uneven: list[arrow_csv.InvalidRow],
    dialect: _Dialect,
    rows: RowReader,
    line: int,
) -> Iterator[Part]:
    lines = cache(partial(_line_numbers, columns, uneven, line))
    for number, row in enumerate(uneven):
        if row.text.strip(f"{dialect.separator} \t\x1a") and not row.text.startswith(_COMMENT):
            cause = f"{row.actual_columns} fields where {row.expected_columns} are expected"
            # With its fields out of place, nothing shows whether the row is a private post.
            text = "" if "visibility" in dialect.layout.positions else row.text
            yield BadRow(int(lines()[1][number]), cause, text)
    yield from rows.read(dialect.layout, dict(enumerate(columns)), lambda: lines()[0].tolist())


def _line_numbers(
    columns: list[pa.Array], uneven: list[arrow_csv.InvalidRow], first: int
) -> tuple[np.ndarray, np.ndarray]:
    """The line on which each parsed row starts, and each uneven one. A row can span lines."""
    is_uneven = np.zeros(len(columns[0]) + len(uneven), bool)
    is_uneven[[row.number - 1 for row in uneven]] = True
    heights = np.ones(len(is_uneven), np.int64)
    heights[is_uneven] += np.array([row.text.count("\n") for row in uneven], np.int64)
    for column in columns:
        heights[~is_uneven] += pc.count_substring(column, "\n").to_numpy()
    starts = first + np.cumsum(heights) - heights
    return starts[~is_uneven], starts[is_uneven]
