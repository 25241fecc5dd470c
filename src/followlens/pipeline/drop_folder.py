"""Imports what is new in the drop folder, and leaves the files where they are."""

import logging
import re
import time
from pathlib import Path
from typing import NamedTuple

import xxhash

from followlens.catalog import drops
from followlens.catalog.database import Database
from followlens.errors import FollowlensError
from followlens.local.postgres import open_database
from followlens.pipeline.ingest import ImportSummary, import_paths
from followlens.settings import Settings

log = logging.getLogger(__name__)

SETTLE_SECONDS = 10  # without a change, before a copy is taken to be whole
_UNFINISHED = (".part", ".partial", ".filepart", ".tmp", ".crdownload")
_LITTER = re.compile(r"[.~_].*|thumbs\.db|desktop\.ini|lost\+found", re.IGNORECASE)


class _State(NamedTuple):
    signature: str
    changed_at: float
    is_whole: bool


def drop_folder(settings: Settings) -> Path:
    folder = settings.drop_folder
    return folder.expanduser().absolute() if folder else settings.private_folder("inbox")


def import_dropped(settings: Settings) -> ImportSummary:
    """Takes each new or changed file or subfolder. If any is refused, raises after the others."""
    with open_database(settings) as database, database.lock("importing the drop folder"):
        drop_id = drops.begin(database)
        try:
            summary = _import_new(settings, database)
        except (FollowlensError, OSError):
            # Analysts see this, and the cause may quote a file.
            drops.fail(database, drop_id, "Not everything could be imported. See the task's log.")
            raise
        drops.finish(database, drop_id, summary.counts)
    return summary


def _import_new(settings: Settings, database: Database) -> ImportSummary:
    total, refusals = ImportSummary(), []
    for entry, state in _new_entries(drop_folder(settings), drops.imported(database)).items():
        try:
            time.sleep(min(max(state.changed_at + SETTLE_SECONDS - time.time(), 0), SETTLE_SECONDS))
            if not state.is_whole or _state(entry) != state:
                log.info("%s is still being written, and is left for next time", entry)
                continue
            summary = import_paths(settings, [entry])
        except (FollowlensError, OSError) as error:
            refusals.append(str(error))
            continue
        drops.remember(database, state.signature)
        total.batches += summary.batches
        total.unchanged += summary.unchanged
        total.skipped |= summary.skipped
    if refusals:
        raise FollowlensError("\n".join(refusals))
    return total


def _new_entries(folder: Path, imported: set[str]) -> dict[Path, _State]:
    """Oldest first, since a later record replaces an earlier one."""
    if not folder.is_dir():
        raise FollowlensError(f"There is no folder {folder}. Make it, or correct drop_folder.")
    states = [(e, _state(e)) for e in sorted(folder.iterdir()) if not _LITTER.fullmatch(e.name)]
    new = [(entry, state) for entry, state in states if state and state.signature not in imported]
    return dict(sorted(new, key=lambda pair: pair[1].changed_at))


def _state(entry: Path) -> _State | None:
    """None if it holds no file."""
    files = []
    for path in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
        if path.is_file():
            status = path.stat()
            files.append((str(path.relative_to(entry.parent)), status.st_size, status.st_mtime))
    if not files:
        return None
    return _State(
        signature=xxhash.xxh3_128_hexdigest(ascii(files).encode()),
        changed_at=max(changed_at for _, _, changed_at in files),
        is_whole=not any(name.lower().endswith(_UNFINISHED) for name, _, _ in files),
    )
