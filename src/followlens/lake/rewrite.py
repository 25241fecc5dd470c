"""Compaction, undo and purge: each writes new files and then swaps them in, in one step."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from followlens.errors import FollowlensError
from followlens.lake import leases, rejects
from followlens.lake.batches import (
    DATA,
    Batch,
    Contents,
    LakeFile,
    list_files,
    read_contents,
    write_index,
)
from followlens.lake.erasing import Eraser
from followlens.lake.files import MAX_ROWS, Pile, write_file
from followlens.lake.schema import SCHEMAS
from followlens.storage import Storage

SMALL_ROWS = MAX_ROWS // 10
SMALL_FILES = 16  # of one kind, before they are merged
# A replaced file stays this long, for a corpus job that listed it and has yet to read it.
GRACE_SECONDS = 24 * 3600
_PATIENCE_SECONDS = 900


def compact(storage: Storage) -> int:
    """Merges small files if they have piled up. Returns how many it merged."""
    merged = 0
    with suppress(leases.LakeBusyError), _rewriting(storage, patience=0) as (lease, contents):
        for kind in SCHEMAS:
            small = [f for f in contents.files if f.kind == kind and f.rows < SMALL_ROWS]
            if len(small) < SMALL_FILES:
                continue
            pile, files = Pile(), []
            for file in sorted(small, key=lambda file: file.batches):
                files += [
                    write_file(lease, kind, t) for t in pile.add(storage.read_table(file.path))
                ]
            files += [write_file(lease, kind, table) for table in pile.drain()]
            _swap(contents, small, files)
            merged += len(small)
    return merged


def undo(storage: Storage, batch_id: int) -> Batch:
    with _rewriting(storage, _PATIENCE_SECONDS) as (lease, contents):
        batch = contents.batches.get(batch_id)
        if batch is None or batch.undone:
            raise FollowlensError(f"There is no batch {batch_id}. See `followlens import --list`.")
        for file in [file for file in contents.files if batch_id in file.batches]:
            if file.batches == (batch_id,):
                _swap(contents, [file], [])
            else:
                _edit(lease, contents, file, lambda _, t: t.filter(pc.field("batch") != batch_id))
        contents.batches[batch_id] = replace(batch, undone=True, source="", fingerprint=None)
    return batch


def eraser_for(
    storage: Storage, account_ids: Iterable[str], post_ids: Iterable[str] = ()
) -> Eraser:
    """For these, and for the handles, names and posts that the lake knows the accounts to have."""
    from followlens.lake.directory import Directory  # Polars is slow to load

    if not (ids := set(account_ids)):
        return Eraser([], post_ids)
    directory = Directory(storage)
    ids |= directory.handles(ids)
    return Eraser(ids, {*post_ids, *_posts_by(storage, Eraser(ids))}, directory.display_names(ids))


def purge(storage: Storage, eraser: Eraser) -> int:
    """Erases accounts and posts from every stored record. Returns how many files changed.

    The old files are deleted at once, so a corpus job that is running may fail.
    """
    with _rewriting(storage, _PATIENCE_SECONDS) as (lease, contents):
        files = [file for file in contents.files if eraser.account_ids or file.kind == "post"]
        changed = sum(_edit(lease, contents, file, eraser.apply) for file in files)
        contents.retired.clear()
        for batch in list(contents.batches.values()):
            contents.batches[batch.id] = replace(batch, source=eraser.redact(batch.source))
            if batch.rejected and not batch.undone:
                lease.renew()
                _purge_rejects(storage, batch, eraser)
    return changed


def _posts_by(storage: Storage, authors: Eraser) -> Iterator[str]:
    """Other people's reposts and replies may name these without naming their author."""
    for file in list_files(storage, "post"):
        posts = storage.read_table(file.path, ["account_id", "post_id"]).drop_null()
        yield from posts["post_id"].filter(authors.is_account(posts["account_id"])).to_pylist()


def _purge_rejects(storage: Storage, batch: Batch, eraser: Eraser) -> None:
    path = rejects.rejects_path(batch.id)
    if not storage.exists(path):
        return
    with storage.open(path) as source:
        rows = [json.loads(line) for line in source.read().splitlines()]
    kept = [eraser.screen(rejects.BadRow(row["line"], row["cause"], row["row"])) for row in rows]
    with storage.create(path) as stream:
        stream.write(rejects.encode(eraser.redact(batch.source), kept))


def _edit(
    lease: leases.Lease,
    contents: Contents,
    file: LakeFile,
    change: Callable[[str, pa.Table], pa.Table],
) -> bool:
    lease.renew()
    before = lease.storage.read_table(file.path)
    after = change(file.kind, before)
    if after.equals(before):
        return False
    _swap(contents, [file], [write_file(lease, file.kind, after)] if len(after) else [])
    return True


def _swap(contents: Contents, old: list[LakeFile], new: list[LakeFile]) -> None:
    retired = dict.fromkeys((file.path for file in old), time.time())
    contents.files = [file for file in contents.files if file.path not in retired] + new
    contents.retired |= retired


@contextmanager
def _rewriting(storage: Storage, patience: float) -> Iterator[tuple[leases.Lease, Contents]]:
    with leases.rewriting(storage, patience) as lease:
        contents = read_contents(storage)
        yield lease, contents
        oldest = time.time() - GRACE_SECONDS
        contents.retired = {path: at for path, at in contents.retired.items() if at > oldest}
        lease.renew()
        write_index(storage, contents)
        _sweep(storage)


def _sweep(storage: Storage) -> None:
    """Deletes what nothing refers to: replaced files, and the leavings of killed writers."""
    # In this order, a writer's folder is seen only along with its lease or its commit.
    folders, rejected = storage.names(DATA), storage.names(rejects.FOLDER)
    live = leases.live_names(storage)
    contents = read_contents(storage)
    wanted = {file.path for file in contents.files} | contents.retired.keys()
    for folder in set(folders) - live:
        paths = {f"{DATA}/{folder}/{name}" for name in storage.names(f"{DATA}/{folder}")}
        for path in paths - wanted if paths & wanted else [f"{DATA}/{folder}"]:
            storage.delete(path)
    standing = {str(batch.id) for batch in contents.batches.values() if not batch.undone}
    for name in set(rejected) - standing - live:
        storage.delete(f"{rejects.FOLDER}/{name}")
