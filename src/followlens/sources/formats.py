"""The shape of a reader."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from followlens.sources.inputs import InputFile
from followlens.sources.records import Part, Records

# Turns one JSON value into records. To reject the value, it raises ValueError with the cause;
# LookupError, TypeError and AttributeError count as a malformed value too. A converter with a
# `finish(records)` method is called once more, after the last value.
Convert = Callable[[Any, Records], None]


@dataclass(frozen=True)
class JsonFormat:
    """A value is a whole document, an element of a top-level array, or a line of JSON Lines."""

    name: str
    network: str | None
    # Asked of the first few objects in a file, as plain dicts.
    recognises: Callable[[dict[str, Any]], bool]
    # Called once a file, which lets a format keep state or read the file's siblings.
    start: Callable[[InputFile], Convert]
    # What msgspec decodes a value to. A Struct is several times faster than a dict.
    shape: Any = dict[str, Any]
    # The converter keeps nothing between values, so a large file can be shared among processes.
    stateless: bool = False


@dataclass(frozen=True)
class Reading:
    """A file that was recognised, and its records, which are read as they are asked for."""

    format: str
    network: str | None
    parts: Iterator[Part]
