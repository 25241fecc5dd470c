"""`import` and `inspect`."""

import io
import logging
import re
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from followlens.cli.options import options

if TYPE_CHECKING:
    from followlens.sources.inputs import InputFile
    from followlens.sources.options import ReadOptions

log = logging.getLogger(__name__)

_READ_OPTIONS = options(
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=NAME",
        help="Take a field from this column, by name or by position from 1. FIELD= leaves it out.",
    ),
    click.option("--encoding", help="For text that is not Unicode, such as cp1252 or gb18030."),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy"]),
        help="How to read a date like 01/02/2024.",
    ),
    click.option(
        "--network", help="Where the ids come from, such as x. Two networks' ids are never merged."
    ),
    click.option("--follows-of", metavar="ID", help="The file lists the users that ID follows."),
    click.option("--followers-of", metavar="ID", help="The file lists the users that follow ID."),
)


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _load_arrow() -> None:
    """Arrow's first array loads pandas if it can, which would be a third of the start-up."""
    import pyarrow

    finder: Any = _NoPandas()
    sys.meta_path.insert(0, finder)
    pyarrow.array([0])
    sys.meta_path.remove(finder)


def _read_options(columns: tuple[str, ...], **flags: Any) -> "ReadOptions":
    from followlens.lake.schema import handle_id
    from followlens.sources.options import ReadOptions
    from followlens.sources.tables.columns import FIELDS

    for column in columns:
        if "=" not in column or column.partition("=")[0] not in FIELDS:
            message = f"Write FIELD=NAME, where FIELD is one of {', '.join(FIELDS)}."
            raise click.BadParameter(message, param_hint="--column")
    try:
        io.TextIOWrapper(io.BytesIO(), flags["encoding"] or "utf-8")
    except LookupError:
        raise click.BadParameter("Unknown; try cp1252.", param_hint="--encoding") from None
    for owner in ("follows_of", "followers_of"):
        if flags[owner] and not flags[owner].isdecimal():
            flags[owner] = handle_id(flags[owner])
    if network := flags["network"]:
        flags["network"] = "x" if network.lower() == "twitter" else network.lower()
    return ReadOptions(dict(column.split("=", 1) for column in sorted(columns)), **flags)


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--undo", "batch_id", type=int, metavar="BATCH", help="Take an import back.")
@click.option("--list", "listing", is_flag=True, help="Show the lake's batches.")
@_READ_OPTIONS
def import_(paths: tuple[Path, ...], batch_id: int | None, listing: bool, **flags: Any) -> None:
    """Read files, folders and archives into the lake.

    Formats are recognised by content. Each file becomes one batch, whole or not at all, and
    importing it again changes nothing.
    """
    if bool(paths) + (batch_id is not None) + listing != 1:
        raise click.UsageError("Give paths to import, or --undo BATCH, or --list.")
    _load_arrow()
    from followlens.lake.batches import list_batches
    from followlens.pipeline.ingest import describe, import_paths, undo_import
    from followlens.settings import load_settings
    from followlens.storage import Storage

    settings = load_settings()
    if paths:
        click.echo(import_paths(settings, paths, _read_options(**flags)))
    elif batch_id is not None:
        batch = undo_import(settings, batch_id)
        click.echo(
            f"Took back {describe(batch.counts)} from {batch.source}. "
            "The published results change with the next `followlens run`."
        )
    else:
        for batch in list_batches(Storage(settings.storage_uri)):
            opened = datetime.fromtimestamp(batch.id / 1e6, UTC)
            click.echo(f"{batch.id}  {opened:%F %R}  {batch.source}: {describe(batch.counts)}")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@_READ_OPTIONS
def inspect(paths: tuple[Path, ...], **flags: Any) -> None:
    """Print the records that `import` would store, one JSON object a line.

    Nothing is stored and no service is needed. Bad rows are named on stderr.
    """
    _load_arrow()
    from followlens.sources.walk import Walk

    Walk(paths, _read_options(**flags)).visit(_print_records)


def _print_records(file: "InputFile") -> None:
    import msgspec
    import pyarrow as pa

    from followlens.lake.rejects import BadRow
    from followlens.sources.reading import read_file

    encode = msgspec.json.Encoder().encode_lines
    for part in read_file(file).parts:
        if isinstance(part, BadRow):
            log.warning("Rejected %s line %d: %s", file.name, part.line, part.cause)
            continue
        kind, table = part
        lines = encode(table.add_column(0, "kind", pa.repeat(kind, len(table))).to_pylist())
        # JSON leaves the C1 controls as they are, and a terminal would obey them.
        sys.stdout.buffer.write(
            re.sub(rb"\xc2([\x80-\x9f])", lambda m: rb"\u%04x" % m[1][0], lines)
        )
    sys.stdout.buffer.flush()


COMMANDS: list[click.Command] = [import_, inspect]
