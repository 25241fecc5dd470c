"""The import stage: files into the lake, one batch a file."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from followlens.lake.batches import Batch, list_batches
from followlens.lake.erasing import Eraser
from followlens.lake.networks import check_network, networks_seen
from followlens.lake.rejects import BadRow, rejects_path
from followlens.lake.rewrite import compact, purge
from followlens.lake.writer import open_batch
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
    eraser = _erasures(settings)
    known = {batch.fingerprint: batch for batch in list_batches(storage)}
    unforeseen: set[str] = set()

    def take(file: InputFile) -> None:
        fingerprint = file.fingerprint()
        if earlier := known.get(fingerprint):
            log.info("%s: imported before, as batch %d", file.name, earlier.id)
            summary.unchanged.append(file.name)
        elif batch := _import_file(storage, file, fingerprint, eraser, unforeseen):
            known[fingerprint] = batch
            summary.batches.append(batch)
            if len(summary.batches) % _FILES_PER_COMPACTION == 0:
                compact(storage)

    try:
        walk.visit(take)
    finally:
        if summary.batches:
            # A file may name an erased account in a new way, and `forget` may have run meanwhile.
            latest = _erasures(settings)
            unforeseen |= latest.account_ids - eraser.account_ids
            if unforeseen or latest.post_ids - eraser.post_ids:
                purge(storage, unforeseen, latest.post_ids - eraser.post_ids)
            compact(storage)
    named = sorted(filter(None, networks_seen(storage)))
    if named and any(batch.network is None for batch in summary.batches):
        log.info(
            "The tables' ids are taken as those of %s. If they are not, undo and use --network.",
            " or ".join(named),
        )
    return summary


def describe(counts: Counter[str] | dict[str, int]) -> str:
    return ", ".join(_counted(n, kind.replace("_", " ")) for kind, n in counts.items()) or "nothing"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _erasures(settings: Settings) -> Eraser:
    from followlens.catalog.erasures import erased_accounts, erased_posts
    from followlens.local.postgres import open_database

    with open_database(settings) as database:
        return Eraser(erased_accounts(database), erased_posts(database))


def _import_file(
    storage: Storage, file: InputFile, fingerprint: str, eraser: Eraser, aliases: set[str]
) -> Batch | None:
    reading = read_file(file)
    check_network(storage, reading.network)
    first_bad = None
    reasons: Counter[str] = Counter()
    with open_batch(storage, eraser.redact(file.name), reading.network) as writer:
        writer.fingerprint = fingerprint
        for part in reading.parts:
            if not isinstance(part, BadRow):
                kind, table = part
                if eraser and kind == "account":
                    aliases |= eraser.aliases(table)
                if kind == "removal":
                    reasons.update(table["reason"].to_pylist())
                writer.add(kind, eraser.apply(kind, table))
            else:
                writer.reject(eraser.screen(part))
                first_bad = first_bad or part
    if not writer.counts:
        log.info("%s: holds only erased accounts' records", file.name)
        return None
    log.info(
        "%s (%s): %s, as batch %d", file.name, reading.format, describe(writer.counts), writer.id
    )
    if reasons:
        listed = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
        log.info("  Removals keep posts, accounts or follows out of the corpus: %s", listed)
    if first_bad:
        log.warning(
            "  %s rejected, such as line %d: %s. All are in %s",
            _counted(writer.rejected, "row"),
            first_bad.line,
            first_bad.cause,
            storage.locate(rejects_path(writer.id)),
        )
    return writer.batch
