"""The storage root: a folder or an object store, with files that appear whole or not at all."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from followlens.errors import FollowlensError

_PARTIAL = ".partial"
_MARKER = "followlens-storage.json"


class Storage:
    """Paths are relative to the root, with `/`. An instance can be sent to Spark executors."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.uri = os.fspath(root)
        if "://" not in self.uri:
            self.uri = os.fspath(Path(self.uri).expanduser().resolve())
        try:
            self.filesystem, self._root = fs.FileSystem.from_uri(self.uri)
        except (pa.ArrowException, OSError):
            # Arrow's message repeats the URI, which may hold keys.
            raise FollowlensError(
                "Cannot open storage_root. Give a folder, or s3://bucket/prefix with the "
                "AWS_* variables set."
            ) from None
        self.is_local = isinstance(self.filesystem, fs.LocalFileSystem)

    @property
    def name(self) -> str:
        """For messages: the URI may hold keys."""
        return self._root

    def __reduce__(self) -> tuple[type["Storage"], tuple[str]]:
        return Storage, (self.uri,)

    def claim(self) -> None:
        """Marks an empty root as ours. Upkeep deletes from it, so any other one is refused."""
        if self.exists(_MARKER):
            return
        if set(self.names("")) - {_MARKER, "lost+found"}:
            raise FollowlensError(
                f"storage_root {self.name} holds other files. Give followlens an empty or new "
                "folder of its own."
            )
        if self.is_local:
            Path(self._root).mkdir(mode=0o700, parents=True, exist_ok=True)
        self.write_manifest(_MARKER, 1, {})

    def locate(self, path: str) -> str:
        """The path as `self.filesystem` spells it."""
        return f"{self._root.rstrip('/')}/{path}"

    def exists(self, path: str) -> bool:
        return self._info(path).type != fs.FileType.NotFound

    def size(self, path: str) -> int:
        return self._info(path).size or 0

    def names(self, folder: str) -> list[str]:
        """The sorted names in a folder; none if it is missing."""
        selector = fs.FileSelector(self.locate(folder), allow_not_found=True)
        names = (info.base_name for info in self.filesystem.get_file_info(selector))
        # File managers leave hidden files wherever they look.
        return sorted(name for name in names if not name.endswith(_PARTIAL) and name[0] != ".")

    def delete(self, path: str) -> None:
        """Removes a file or a whole folder, if it is there."""
        with suppress(FileNotFoundError):
            if self._info(path).type == fs.FileType.Directory:
                self.filesystem.delete_dir(self.locate(path))
            else:
                self.filesystem.delete_file(self.locate(path))

    def withdraw(self, folder: str) -> None:
        """Deletes a stage's output, manifest first, so that half of it never passes for whole."""
        self.delete(f"{folder}/manifest.json")
        self.delete(folder)

    def open(self, path: str) -> pa.NativeFile:
        """A seekable file. Local ones are memory-mapped, so reading them copies nothing."""
        if self.is_local:
            return pa.memory_map(self.locate(path))
        return self.filesystem.open_input_file(self.locate(path))

    @contextmanager
    def create(self, path: str, *, durable: bool = True) -> Iterator[pa.NativeFile]:
        """A stream whose file appears, or replaces the old one, only if the block succeeds.

        A durable file also survives a power cut; scratch files can skip that cost.
        """
        target = self.locate(path)
        if not self.is_local:
            # Arrow completes an upload even when the writer fails, so send finished bytes only.
            finished = pa.BufferOutputStream()
            yield finished
            with self.filesystem.open_output_stream(target, compression=None) as upload:
                upload.write(finished.getvalue())
            return
        partial = Path(f"{target}.{uuid.uuid4().hex}{_PARTIAL}")
        partial.parent.mkdir(parents=True, exist_ok=True)
        try:
            with pa.OSFile(os.fspath(partial), "wb") as stream:
                yield stream
            if durable:
                _sync(partial)
            partial.replace(target)
            if durable:
                _sync(partial.parent)
        finally:
            partial.unlink(missing_ok=True)

    def copy(self, path: str, target: str) -> None:
        with self.open(path) as source, self.create(target) as stream:
            stream.write(source.read_buffer())

    def read_table(self, path: str, columns: list[str] | None = None) -> pa.Table:
        with self.open(path) as source:
            return pq.ParquetFile(source).read(columns)

    def write_table(self, path: str, table: pa.Table, *, durable: bool = True) -> None:
        with self.create(path, durable=durable) as stream:
            pq.write_table(table, stream, compression="zstd")

    def read_manifest(self, path: str, version: int) -> dict[str, Any]:
        """A JSON object from `write_manifest`. Refuses a format that this release predates."""
        with self.open(path) as source:
            manifest = json.loads(source.read())
        if manifest.pop("format") > version:
            raise FollowlensError(f"{path} was written by a newer followlens. Upgrade this one.")
        return manifest

    def write_manifest(self, path: str, version: int, manifest: Mapping[str, Any]) -> None:
        """Written last, a manifest is what makes a stage's output visible."""
        with self.create(path) as stream:
            stream.write(json.dumps({"format": version, **manifest}, indent=1).encode())

    def _info(self, path: str) -> fs.FileInfo:
        return self.filesystem.get_file_info(self.locate(path))


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
