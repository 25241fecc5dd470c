"""Finds the files under a path, looking inside folders and archives."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO, Any

import pyarrow as pa

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda raw: pa.CompressedInputStream(raw, "zstd"),
}


@dataclass(frozen=True)
class InputFile:
    name: str  # for people: a path, or an archive's path and then the member's
    open_raw: Callable[[], IO[bytes]]
    siblings: Mapping[str, Callable[[], IO[bytes]]] = field(default_factory=dict)

    @property
    def base_name(self) -> str:
        return PurePosixPath(self.name).name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, decompressed."""
        with self.open_raw() as raw:
            magic = raw.read(8)
        with self.open_raw() as raw:
            opener = next((o for m, o in _DECOMPRESSORS.items() if magic.startswith(m)), None)
            yield opener(raw) if opener else raw

    def read(self, size: int | None = None) -> bytes:
        with self.open() as stream:
            return stream.read() if size is None else stream.read(size)

    def sibling(self, name: str) -> "InputFile | None":
        """Another file in the same folder, on disk or in the archive."""
        if name not in self.siblings:
            return None
        return InputFile(str(PurePosixPath(self.name).with_name(name)), self.siblings[name])
