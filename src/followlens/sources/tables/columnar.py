"""Parquet files and workbooks."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from followlens.sources.formats import Reading
from followlens.sources.inputs import InputFile
from followlens.sources.options import NoRecordsError, RefusedError
from followlens.sources.records import Part
from followlens.sources.tables.columns import Layout, explain, find_layout
from followlens.sources.tables.delimited import HEADER_ROWS
from followlens.sources.tables.rows import RowReader

_CHUNK_ROWS = 50_000


def read_parquet(file: InputFile) -> Reading:
    with file.open() as stream:
        header = pq.ParquetFile(stream).schema_arrow.names
    layout = find_layout(header, file.options.columns)
    if not layout:
        raise explain([header], file.options.columns, file.base_name)
    return Reading(f"table of {layout.kind}s", None, _parquet_parts(file, layout))


def _parquet_parts(file: InputFile, layout: Layout) -> Iterator[Part]:
    rows, first = RowReader(file.options), 1
    names = {position: layout.header[position] for position in layout.positions.values()}
    with file.open() as stream:
        parquet = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        for chunk in parquet.iter_batches(
            _CHUNK_ROWS, columns=[*names.values()], use_threads=False
        ):
            columns = {position: chunk[name] for position, name in names.items()}
            yield from rows.read(layout, columns, partial(range, first, first + len(chunk)))
            first += len(chunk)


def read_workbook(file: InputFile) -> Reading:
    """Every visible sheet that holds records is read."""
    found, seen = [], []
    for columns in _sheets(file):
        top = zip(*(column[:HEADER_ROWS].to_pylist() for column in columns), strict=True)
        for line, row in enumerate(top, 1):
            seen.append([name or "" for name in row])
            if layout := find_layout(seen[-1], file.options.columns):
                found.append(_sheet_parts(file, layout, columns, line))
                break
    if not found:
        raise explain(seen, file.options.columns, file.base_name)
    return Reading("workbook", None, chain.from_iterable(found))


def _sheet_parts(
    file: InputFile, layout: Layout, columns: list[pa.Array], header_line: int
) -> Iterator[Part]:
    body = {position: column[header_line:].fill_null("") for position, column in enumerate(columns)}
    lines = partial(range, header_line + 1, len(columns[0]) + 1)
    return RowReader(file.options).read(layout, body, lines)


def _sheets(file: InputFile) -> Iterator[list[pa.Array]]:
    import fastexcel

    try:
        workbook = fastexcel.read_excel(file.read())
    except fastexcel.FastExcelError:
        raise NoRecordsError(
            "not a workbook that can be opened. Save it as .xlsx or CSV."
        ) from None
    for name in workbook.sheet_names:
        load = partial(workbook.load_sheet, name, header_row=None, skip_rows=0)
        try:
            sheet = load(dtypes="string")
            if sheet.visible != "visible":
                continue
            # Read as booleans, only numeric cells have a value.
            texts, numbers = sheet.to_arrow().columns, load(dtypes="boolean").to_arrow().columns
        except fastexcel.FastExcelError:
            raise RefusedError(f"its sheet {name!r} is damaged. Save it again.") from None
        yield [_mark_rounded(*pair) for pair in zip(texts, numbers, strict=True)]


def _mark_rounded(text: pa.Array, number: pa.Array) -> pa.Array:
    """A numeric cell holds 15 digits. A longer one is spelled as the float that it is."""
    text = text.cast(pa.string())
    spelled = pc.replace_substring_regex(text, r"^(\d{16,})$", r"\1.0")
    return pc.if_else(number.is_valid(), spelled, text)
