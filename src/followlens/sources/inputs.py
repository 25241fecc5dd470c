"""Finds the files under a path, looking inside folders and archives, and opens them."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa
import xxhash

from followlens.errors import FollowlensError
from followlens.sources.options import ReadOptions

Opener = Callable[[], IO[bytes]]

DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda raw: io.BufferedReader(pa.CompressedInputStream(raw, "zstd")),
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# Hidden files, system litter, Excel's lock files, and the media that fill account archives.
_NEVER_INPUT = re.compile(
    r"(^|/)(\.[^./]|__MACOSX/|~\$|_SUCCESS$)|\.(jpe?g|png|gif|webp|svg|ico|mp[34]|mov|ttf|woff2?)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class InputFile:
    name: str  # for people: a path, or an archive's path and then the member's
    open_raw: Opener
    find_sibling: Callable[[str], Opener | None] = lambda _: None
    options: ReadOptions = field(default_factory=ReadOptions)
    named: bool = True  # by the user, rather than found in a folder or an archive
    disk_bytes: int = 0  # none for a file in an archive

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

    @contextmanager
    def open_text(self) -> Iterator[IO[bytes]]:
        """The content as UTF-8 with no byte-order mark, in lines that end in LF or CRLF."""
        start = self.read(4096)
        encoding = self.options.encoding or json.detect_encoding(start)
        with self.open() as stream:
            if encoding == "utf-8" and not re.match(rb"[^\r\n]*\r[^\n]", start):
                yield stream
            else:
                yield io.BufferedReader(_AsUtf8(io.TextIOWrapper(stream, encoding)))

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def sibling(self, name: str) -> "InputFile | None":
        """Another file in the same folder, on disk or in the archive."""
        opener = self.find_sibling(name)
        path = str(PurePosixPath(self.name).with_name(name))
        return InputFile(path, opener, self.find_sibling, self.options) if opener else None

    def fingerprint(self) -> str:
        """The same for the same bytes read with the same options, whatever the file's name."""
        digest = xxhash.xxh3_128(repr(self.options).encode())
        with self.open_raw() as raw:
            while block := raw.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()


class _AsUtf8(io.RawIOBase):
    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # A character takes at most four bytes. The buffered reader above asks for thousands.
        data = self._text.read(len(buffer) // 4).encode()
        buffer[: len(data)] = data
        return len(data)


def find_files(path: Path, options: ReadOptions) -> Iterator[InputFile]:
    """A file from an archive or a pipe can be read only until the next one is asked for."""
    if path.is_dir():
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = sorted(s for s in subfolders if not _NEVER_INPUT.search(f"{s}/"))
            openers = {n: _opener(Path(folder, n)) for n in names if Path(folder, n).is_file()}
            for file in _members(folder, openers, options):
                yield from _unpacked(file)
    elif path.is_file():
        beside = partial(_in_folder, path.parent)
        yield from _unpacked(InputFile(_printable(str(path)), _opener(path), beside, options))
    else:  # a pipe, which cannot be read twice
        with tempfile.NamedTemporaryFile() as copy, path.open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
            copy.flush()
            yield from _unpacked(InputFile(str(path), _opener(Path(copy.name)), options=options))


def _unpacked(file: InputFile) -> Iterator[InputFile]:
    try:
        start = file.read(512)
        with file.open_raw() as raw:
            file = replace(file, disk_bytes=raw.seek(0, os.SEEK_END))
    except DAMAGED:
        start = b""  # its reader will say why
    try:
        if start.startswith(b"PK\x03\x04"):
            yield from _zip_members(file)
        elif start[257:262] == b"ustar":
            yield from _tar_members(file)
        else:
            yield file
    except DAMAGED as error:
        raise FollowlensError(
            f"{file.name} is a damaged archive ({error}). Fetch it again."
        ) from error


def _zip_members(file: InputFile) -> Iterator[InputFile]:
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            yield file
            return
        members = [member for member in archive.infolist() if not member.is_dir()]
        if any(member.flag_bits & 1 for member in members):
            raise FollowlensError(f"{file.name} has a password. Unpack it and import the folder.")
        openers: dict[str, Opener] = {m.filename: partial(archive.open, m) for m in members}
        yield from _members(file.name, openers, file.options)


def _tar_members(file: InputFile) -> Iterator[InputFile]:
    # A compressed tar has no random access, so its members are copied out under numbers.
    with file.open() as stream, tempfile.TemporaryDirectory() as scratch:
        openers: dict[str, Opener] = {}
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for number, member in enumerate(archive):
                wanted = member.isfile() and not _NEVER_INPUT.search(member.name)
                if wanted and (content := archive.extractfile(member)):
                    with Path(scratch, str(number)).open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                    openers[member.name] = _opener(Path(copy.name))
        yield from _members(file.name, openers, file.options)


def _members(root: str, openers: dict[str, Opener], options: ReadOptions) -> Iterator[InputFile]:
    folders: defaultdict[PurePosixPath, dict[str, Opener]] = defaultdict(dict)
    for name in sorted(openers):
        if not _NEVER_INPUT.search(name):
            path = PurePosixPath(_printable(f"{root}/{name}"))
            folders[path.parent][path.name] = openers[name]
    for folder, siblings in folders.items():
        for name, opener in siblings.items():
            yield InputFile(str(folder / name), opener, siblings.get, options, named=False)


def _in_folder(folder: Path, name: str) -> Opener | None:
    return _opener(folder / name) if (folder / name).is_file() else None


def _opener(path: Path) -> Opener:
    return lambda: path.open("rb")


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name)
