"""Streams the values of a JSON file, and turns them into records with a format's converter."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import IO, Any

import msgspec

from followlens.lake.rejects import BadRow
from followlens.sources.formats import JsonFormat
from followlens.sources.inputs import InputFile
from followlens.sources.options import RefusedError
from followlens.sources.overlap import process_count, take_turns
from followlens.sources.records import Part, Records

MAX_VALUE_BYTES = 512 << 20
_TOO_LARGE = "one JSON value is over 512 MB. Save the records as JSON Lines, one a line."
SHARED_FROM_BYTES = 16 << 20
LINES_PER_TURN = 2000
_BLOCK = 1 << 20
_VALUES_PER_TABLE = 10_000
# X's archive wraps its JSON in an assignment.
ASSIGNMENT = re.compile(rb"\s*window\.YTD\.(\w+)\.part\d+\s*=")
# An array, or an object that goes on past its first line.
_DOCUMENT = re.compile(rb'\s*(?:\[|\{(?:[^\n]*[,{\[])?[ \r]*\n\s*+(?:"|(?<=[ \t])\{))')
_BETWEEN_VALUES = re.compile(r"[\s,;\[\]]*")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


def raw_values(file: InputFile) -> Iterator[tuple[int, bytes]]:
    """Each line of JSON Lines, or each document or array element, with its line number."""
    skipped = _document_start(file)
    with file.open_text() as stream:
        stream.read(skipped or 0)
        yield from _lines(stream) if skipped is None else _elements(stream)


def _document_start(file: InputFile) -> int | None:
    """None for JSON Lines."""
    with file.open_text() as stream:
        start = stream.read(4096)
    if assignment := ASSIGNMENT.match(start):
        return assignment.end()
    return 0 if _DOCUMENT.match(start) else None


def _lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    buffered = io.BufferedReader(stream, _BLOCK)  # type: ignore[type-var]
    for number, line in enumerate(iter(lambda: buffered.readline(MAX_VALUE_BYTES), b""), 1):
        if len(line) == MAX_VALUE_BYTES:
            raise RefusedError(_TOO_LARGE)
        if not line.isspace():
            yield number, line


def _elements(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    reader = io.TextIOWrapper(stream, "utf-8")
    scan = json.JSONDecoder(strict=False, parse_int=str).raw_decode
    text, position, line, depth, ended = "", 0, 1, 0, False
    while True:
        gap = _BETWEEN_VALUES.match(text, position)[0]  # type: ignore[index]
        position += len(gap)
        line += gap.count("\n")
        depth += gap.count("[") - gap.count("]")
        if ended and position == len(text):
            if depth:
                raise RefusedError(f"it is cut short at line {line}. Fetch it again.")
            return
        try:
            end = scan(text, position)[1]
        except json.JSONDecodeError as error:
            # An error near the buffer's end may only mean that the value goes on.
            if ended or (error.pos < len(text) - 16 and "Unterminated" not in error.msg):
                line += text.count("\n", position, error.pos)
                raise RefusedError(
                    f"line {line} is not valid JSON ({error.msg}). Repair it or fetch it again."
                ) from None
            if len(text) - position > MAX_VALUE_BYTES:
                raise RefusedError(_TOO_LARGE) from None
            more = reader.read(max(_BLOCK, len(text) - position))
            text, position, ended = text[position:] + more, 0, not more
            continue
        except RecursionError:
            raise RefusedError(f"line {line} is nested too deeply to be a record.") from None
        yield line, text[position:end].encode()
        line += text.count("\n", position, end)
        position = end


def decoder(shape: Any) -> Callable[[bytes], Any]:
    fast = msgspec.json.Decoder(shape, strict=False).decode

    def decode(raw: bytes) -> Any:
        try:
            return fast(raw)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            # Python writes NaN, and text cut by length ends in half an emoji: neither is JSON.
            value = json.loads(raw, strict=False, parse_constant=lambda _: None)
            return fast(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))

    return decode


def objects(file: InputFile) -> Iterator[tuple[int, dict[str, Any]] | BadRow]:
    decode = decoder(dict[str, Any])
    for line, raw in raw_values(file):
        try:
            yield line, decode(raw)
        except _MALFORMED as error:
            yield _bad_row(line, error)


def read_json(file: InputFile, json_format: JsonFormat) -> Iterator[Part]:
    large = json_format.stateless and file.disk_bytes >= SHARED_FROM_BYTES
    count = process_count() if large and _document_start(file) is None else 1
    if count == 1:
        yield from _converted(file, json_format, raw_values(file))
        return

    def share(turn: int) -> Iterator[list[Part]]:
        runs = groupby(raw_values(file), lambda value: value[0] // LINES_PER_TURN)
        for _, values in islice(runs, turn, None, count):
            yield list(_converted(file, json_format, values))

    for parts in take_turns(share, count):
        yield from parts


def _converted(
    file: InputFile, json_format: JsonFormat, values: Iterable[tuple[int, bytes]]
) -> Iterator[Part]:
    convert, decode = json_format.start(file), decoder(json_format.shape)
    records = Records()
    marks: list[tuple[int, tuple[int, ...]]] = []
    for line, raw in values:
        mark = records.mark()
        if len(marks) >= _VALUES_PER_TABLE or max(mark) >= _VALUES_PER_TABLE:
            yield from _drain(records, marks)
            mark, marks = records.mark(), []
        try:
            convert(decode(raw), records)
            marks.append((line, mark))
        except _MALFORMED as error:
            records.split_off(mark)
            yield _bad_row(line, error)
        while records.rejections:
            yield BadRow(line, records.rejections.pop(0))
    yield from _drain(records, marks)
    if finish := getattr(convert, "finish", None):
        finish(records)
        yield from records.drain()


def _drain(records: Records, marks: list[tuple[int, tuple[int, ...]]]) -> Iterable[Part]:
    """Where a record does not fit its schema, halves the values until it stands alone."""
    try:
        return records.drain()
    except _MALFORMED as error:
        if len(marks) == 1:
            records.split_off(marks[0][1])
            return [_bad_row(marks[0][0], error)]
    half = len(marks) // 2
    cut = marks[half][1]
    later = records.split_off(cut)
    moved = [(n, tuple(a - b for a, b in zip(m, cut, strict=True))) for n, m in marks[half:]]
    return [*_drain(records, marks[:half]), *_drain(later, moved)]


def _bad_row(line: int, error: Exception) -> BadRow:
    """The value is left out: a broken line could be a private post."""
    if isinstance(error, json.JSONDecodeError):
        return BadRow(line, f"not valid JSON ({error.msg})")
    if isinstance(error, UnicodeDecodeError):
        return BadRow(line, "not UTF-8 text; name the file's encoding with --encoding")
    if isinstance(error, KeyError):
        return BadRow(line, f"no {error} field")
    return BadRow(line, str(error)[:200])
