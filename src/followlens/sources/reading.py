"""Recognises a file by its content and reads it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import pyarrow as pa

from followlens.lake.rejects import BadRow
from followlens.lake.schema import conform
from followlens.sources import json_values
from followlens.sources.bluesky import files as bluesky
from followlens.sources.formats import JsonFormat, Reading
from followlens.sources.inputs import DAMAGED, InputFile
from followlens.sources.kdd import read_kdd
from followlens.sources.mastodon import files as mastodon
from followlens.sources.options import NoRecordsError, RefusedError
from followlens.sources.records import Part
from followlens.sources.tables.columnar import read_parquet, read_workbook
from followlens.sources.tables.delimited import read_delimited
from followlens.sources.tables.json_objects import read_objects
from followlens.sources.x import snscrape, v1, v2
from followlens.sources.x.archive import archive_format

JSON_FORMATS = [*bluesky.FORMATS, *mastodon.FORMATS, snscrape.FORMAT, v1.FORMAT, v2.FORMAT]

_START_BYTES = 1 << 16
_SAMPLE_VALUES = 100
# A file is given up before its end once this many rows are bad, and they are most.
_HOPELESS_ROWS = 100_000
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[\]{])')
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_file(file: InputFile) -> Reading:
    """Raises RefusedError, here or while the parts are read."""
    with _explained(file):
        reading = _recognise(file)
    network = file.options.network or reading.network
    return replace(reading, network=network, parts=_checked(file, reading.parts))


def _recognise(file: InputFile) -> Reading:
    magic = file.read(1024)
    if magic.startswith(b"PAR1"):
        return read_parquet(file)
    if magic.startswith(_WORKBOOK_MAGIC):
        return read_workbook(file)
    if re.search(rb"\0\0\0\0|[\x01-\x08].{0,20}[\x01-\x08]", magic) and not _has_mark(magic):
        raise NoRecordsError("not text, Parquet or a workbook.")
    with file.open_text() as stream:
        start = stream.read(_START_BYTES)
    if not start.strip():
        raise NoRecordsError("it is empty.")
    if assignment := json_values.ASSIGNMENT.match(start):
        return _read_as(file, archive_format(assignment[1].decode()))
    if _JSON_START.match(start) or re.search(r"\.(nd)?json", file.base_name, re.IGNORECASE):
        return _read_json(file)
    text = start.decode(errors="replace")
    return read_kdd(file, text) or read_delimited(file, text)


def _has_mark(start: bytes) -> bool:
    return start.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff"))


def _read_json(file: InputFile) -> Reading:
    sample, bad = [], []
    for item in islice(json_values.objects(file), _SAMPLE_VALUES):
        if isinstance(item, BadRow):
            bad.append(item)
            continue
        sample.append(item[1])
        for json_format in JSON_FORMATS:
            if not file.options.columns and json_format.recognises(item[1]):
                return _read_as(file, json_format)
    if sample:
        return read_objects(file, sample)
    if bad and "Expected `object`" not in bad[0].cause:
        raise RefusedError(f"line {bad[0].line}: {bad[0].cause}.")
    raise NoRecordsError("it holds no JSON objects.")


def _read_as(file: InputFile, json_format: JsonFormat) -> Reading:
    return Reading(json_format.name, json_format.network, json_values.read_json(file, json_format))


def _checked(file: InputFile, parts: Iterator[Part]) -> Iterator[Part]:
    counts: Counter[str] = Counter()
    first, bad = None, 0
    with _explained(file):
        for part in parts:
            if isinstance(part, BadRow):
                first = part if first is None or part.line < first.line else first
                bad += 1
                yield part
            elif len(part[1]):
                counts[part[0]] += len(part[1])
                yield part[0], conform(*part)
            if bad > _HOPELESS_ROWS and bad > 10 * counts.total():
                break
    # Profiles that come along with posts or follows are not rows of their own.
    good = counts.total() - counts["account"] or counts["account"]
    if first and bad > good:
        raise RefusedError(
            f"most rows are bad ({bad:,} of {bad + good:,}), so none was taken. "
            f"The first is line {first.line}: {first.cause}."
        )
    if not counts:
        raise NoRecordsError("it holds no rows, or only private posts.")


@contextmanager
def _explained(file: InputFile) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise RefusedError(
            f"it is not {file.options.encoding or 'UTF-8'} text. Save it as UTF-8, or name its "
            "encoding, as in --encoding cp1252."
        ) from None
    except (*DAMAGED, pa.ArrowException, NotImplementedError) as error:
        raise RefusedError(f"it cannot be read ({error}). Check that it is whole.") from error
