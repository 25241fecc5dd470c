"""JSON objects whose keys are column names, such as the output of `inspect`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from followlens.lake.rejects import BadRow
from followlens.sources.formats import Reading
from followlens.sources.inputs import InputFile
from followlens.sources.json_values import objects
from followlens.sources.records import Part
from followlens.sources.tables.columns import KINDS, explain, find_layout
from followlens.sources.tables.rows import RowReader

Object = dict[str, Any]

_CHUNK_ROWS = 20_000


def read_objects(file: InputFile, sample: Sequence[Object]) -> Reading:
    chosen = file.options.columns
    records = [_flat(record) for value in sample for record in _unwrapped(value)]
    layout = find_layout(_keys(records), chosen, _kind(records[0]) if records else "")
    if not layout:
        raise explain([_keys(records)], chosen, file.base_name)
    return Reading(f"table of {layout.kind}s", None, _parts(file, layout.kind))


def _parts(file: InputFile, usual_kind: str) -> Iterator[Part]:
    reader, values = RowReader(file.options), objects(file)
    while chunk := list(islice(values, _CHUNK_ROWS)):
        groups: defaultdict[str, tuple[list[int], list[Object]]] = defaultdict(lambda: ([], []))
        for item in chunk:
            if isinstance(item, BadRow):
                yield item
                continue
            line, value = item
            nested = not {dict, list}.isdisjoint(map(type, value.values()))
            for record in map(_flat, _unwrapped(value)) if nested else (value,):
                lines, records = groups[_kind(record) or usual_kind]
                lines.append(line)
                records.append(record)
        for kind, (lines, records) in groups.items():
            yield from _read_group(file, reader, kind, lines, records)


def _read_group(
    file: InputFile, reader: RowReader, kind: str, lines: list[int], records: list[Object]
) -> Iterator[Part]:
    header = _keys(records)
    layout = find_layout(header, file.options.columns, kind)
    if not layout:
        yield from (BadRow(line, f"lacks the fields of a {kind}") for line in lines)
        return
    columns = {p: _column(records, header[p]) for p in layout.positions.values()}
    yield from reader.read(layout, columns, lambda: lines)


def _column(records: list[Object], key: str) -> pa.Array:
    """As text, so that a long id never passes through a float."""
    values = [record.get(key) for record in records]
    try:
        return pa.array(values, pa.string())
    except pa.ArrowException:
        return pa.array([None if value is None else str(value) for value in values], pa.string())


def _keys(records: Sequence[Object]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def _kind(record: Object) -> str:
    kind = record.get("kind")
    return kind if kind in KINDS else ""


def _unwrapped(value: Object) -> list[Object]:
    """The records of a wrapper such as `{"posts": [...]}`, or else the value itself."""
    lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(lists) == 1 and not find_layout(list(_flat(value)), {}) and len(value) <= 4:
        return [record for record in lists[0] if isinstance(record, dict)]
    return [value]


def _flat(record: Object) -> Object:
    """`{"user": {"id": 1}}` has the column `user.id`."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": item for inner, item in value.items()})
        else:
            flat[key] = value
    return flat
