"""What the lake holds.

A writer commits by adding one manifest of its own, so writers never wait for each other. A
rewrite (compaction, undo, purge) folds those manifests into the index, which it replaces whole.
"""

from dataclasses import asdict, dataclass, field

from followlens.lake.manifests import read_if_present
from followlens.storage import Storage

DATA = "lake/data"
MANIFESTS = "lake/batches"
_INDEX = "lake/index.json"
_FORMAT = 1


@dataclass(frozen=True)
class LakeFile:
    path: str  # immutable; a name is never used again
    kind: str
    rows: int
    batches: tuple[int, ...]


@dataclass(frozen=True)
class Batch:
    id: int  # microseconds since 1970, when it was opened
    source: str
    network: str | None
    counts: dict[str, int]  # records by kind, as written
    rejected: int = 0
    fingerprint: str | None = None  # of an imported file's content
    undone: bool = False


@dataclass
class Contents:
    batches: dict[int, Batch] = field(default_factory=dict)
    files: list[LakeFile] = field(default_factory=list)
    # Replaced files that a running reader may still need, and when they were replaced.
    retired: dict[str, float] = field(default_factory=dict)


def list_files(storage: Storage, kind: str) -> list[LakeFile]:
    return [file for file in read_contents(storage).files if file.kind == kind]


def list_batches(storage: Storage) -> list[Batch]:
    """Oldest first, without those that were undone."""
    batches = read_contents(storage).batches
    return [batches[key] for key in sorted(batches) if not batches[key].undone]


def read_contents(storage: Storage) -> Contents:
    # Manifests first: one that vanishes meanwhile is in the index by the time that is read.
    pending = [_read(storage, f"{MANIFESTS}/{name}") for name in storage.names(MANIFESTS)]
    contents = _read(storage, _INDEX)
    for manifest in pending:
        if manifest.batches.keys().isdisjoint(contents.batches):
            contents.batches |= manifest.batches
            contents.files += manifest.files
    return contents


def write_batch(storage: Storage, batch: Batch, files: list[LakeFile]) -> None:
    _write(storage, f"{MANIFESTS}/{batch.id}.json", Contents({batch.id: batch}, files))


def write_index(storage: Storage, contents: Contents) -> None:
    """Only for the holder of the rewriting lease."""
    _write(storage, _INDEX, contents)
    for name in storage.names(MANIFESTS):
        if int(name.removesuffix(".json")) in contents.batches:
            storage.delete(f"{MANIFESTS}/{name}")


def newest_id(storage: Storage) -> int:
    pending = storage.names(MANIFESTS)
    if pending:
        return int(pending[-1].removesuffix(".json"))
    return max(read_contents(storage).batches, default=0)


def _write(storage: Storage, path: str, contents: Contents) -> None:
    manifest = {
        "batches": [asdict(batch) for batch in contents.batches.values()],
        "files": [asdict(file) for file in contents.files],
        "retired": contents.retired,
    }
    storage.write_manifest(path, _FORMAT, manifest)


def _read(storage: Storage, path: str) -> Contents:
    manifest = read_if_present(storage, path, _FORMAT)
    if manifest is None:
        return Contents()
    return Contents(
        {batch["id"]: Batch(**batch) for batch in manifest["batches"]},
        [LakeFile(**file | {"batches": tuple(file["batches"])}) for file in manifest["files"]],
        manifest["retired"],
    )
