"""The import stage: files into the lake, one batch a file."""

import logging
import os
import uuid
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from followlens.catalog.erasures import lift_imported
from followlens.lake.batches import Batch, list_batches
from followlens.lake.leases import writing
from followlens.lake.networks import check_network, networks_seen
from followlens.lake.rejects import BadRow, rejects_path
from followlens.lake.rewrite import compact, undo
from followlens.lake.writer import open_batch
from followlens.local.postgres import open_database
from followlens.pipeline.purging import purge_erased
from followlens.pipeline.screening import AccountsReturned, Findings, Screen
from followlens.settings import Settings
from followlens.sources.inputs import InputFile
from followlens.sources.options import ReadOptions
from followlens.sources.reading import read_file
from followlens.sources.walk import Walk
from followlens.storage import Storage

log = logging.getLogger(__name__)

_FILES_PER_COMPACTION = 500


@dataclass
class ImportSummary:
    batches: list[Batch] = field(default_factory=list)  # those that were added
    unchanged: list[str] = field(default_factory=list)  # files that the lake held already
    skipped: dict[str, str] = field(default_factory=dict)  # file -> why it is no input

    @property
    def counts(self) -> Counter[str]:
        return sum((Counter(batch.counts) for batch in self.batches), Counter())

    @property
    def rejected(self) -> int:
        return sum(batch.rejected for batch in self.batches)

    def __str__(self) -> str:
        extras = [
            _counted(number, noun) + state
            for number, noun, state in [
                (self.rejected, "row", " rejected"),
                (len(self.unchanged), "file", " imported before"),
                (len(self.skipped), "file", " skipped"),
            ]
            if number
        ]
        return "; ".join([f"Imported {describe(self.counts)}", *extras]) + "."


def import_paths(
    settings: Settings,
    paths: Iterable[str | os.PathLike[str]],
    options: ReadOptions | None = None,
) -> ImportSummary:
    """Logs each file's outcome. If any is refused, raises after importing the others."""
    walk = Walk([Path(path) for path in paths], options or ReadOptions())
    storage = Storage(settings.storage_uri)
    summary = ImportSummary(skipped=walk.skipped)
    try:
        _import_all(settings, storage, walk, summary)
    finally:
        if summary.batches:
            # A file may name a forgotten account in a new way, or `forget` may have run meanwhile.
            purge_erased(settings, forgotten_only=True)
            compact(storage)
    named = sorted(filter(None, networks_seen(storage)))
    if named and any(batch.network is None for batch in summary.batches):
        log.info(
            "The tables' ids are taken as those of %s. If they are not, undo and use --network.",
            " or ".join(named),
        )
    return summary


def undo_import(settings: Settings, batch_id: int) -> Batch:
    """Takes back a batch's records, and the tombstones that it brought."""
    with open_database(settings) as database:
        if lift_imported(database, batch_id):
            log.info("What it hid is no longer hidden; `followlens run --fresh` ranks it again.")
    return undo(Storage(settings.storage_uri), batch_id)


def describe(counts: Counter[str] | dict[str, int]) -> str:
    return ", ".join(_counted(n, kind.replace("_", " ")) for kind, n in counts.items()) or "nothing"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _import_all(settings: Settings, storage: Storage, walk: Walk, summary: ImportSummary) -> None:
    # The lease tells a purge that records may yet arrive which its tombstones did not screen.
    with open_database(settings) as database, writing(storage, f"import-{uuid.uuid4().hex}"):
        screen = Screen(database, storage)
        known = {batch.fingerprint: batch for batch in list_batches(storage)}

        def take(file: InputFile) -> None:
            fingerprint = file.fingerprint()
            if earlier := known.get(fingerprint):
                log.info("%s: imported before, as batch %d", file.name, earlier.id)
                summary.unchanged.append(file.name)
            elif batch := _import_file(storage, file, fingerprint, screen):
                known[fingerprint] = batch
                summary.batches.append(batch)
                if len(summary.batches) % _FILES_PER_COMPACTION == 0:
                    compact(storage)

        walk.visit(take)


def _import_file(
    storage: Storage, file: InputFile, fingerprint: str, screen: Screen, back: Collection[str] = ()
) -> Batch | None:
    reading = read_file(file)
    check_network(storage, reading.network)
    first_bad = None
    try:
        with open_batch(storage, screen.eraser.redact(file.name), reading.network) as writer:
            writer.fingerprint = fingerprint
            findings = Findings()
            # In the corpus, a later account record ends a removal.
            if back:
                writer.add("account", pa.table({"account_id": sorted(back)}))
            for part in reading.parts:
                if isinstance(part, BadRow):
                    writer.reject(screen.eraser.screen(part))
                    first_bad = first_bad or part
                else:
                    writer.add(part[0], screen.apply(*part, findings))
            screen.settle(findings, writer.id)
    except AccountsReturned as returned:
        log.info("%s: %s back", file.name, _counted(len(returned.account_ids), "hidden account"))
        return _import_file(storage, file, fingerprint, screen, {*back, *returned.account_ids})
    if not writer.counts:
        log.info("%s: holds only erased accounts' records", file.name)
        return None
    log.info(
        "%s (%s): %s, as batch %d", file.name, reading.format, describe(writer.counts), writer.id
    )
    if findings.hidden:
        listed = ", ".join(_counted(n, kind) for kind, n in findings.hidden.items())
        log.info("  Hidden from now on, as the file says they are gone or private: %s", listed)
    if first_bad:
        log.warning(
            "  %s rejected, such as line %d: %s. All are in %s",
            _counted(writer.rejected, "row"),
            first_bad.line,
            first_bad.cause,
            storage.locate(rejects_path(writer.id)),
        )
    return writer.batch
