"""The `tokenize` command."""

import json
import sys
from typing import TextIO

import click

from followlens.errors import FollowlensError

_BATCH_CHARACTERS = 1 << 22


@click.command()
@click.argument("file", type=click.File(encoding="utf-8-sig"), default="-")
def tokenize(file: TextIO) -> None:
    """Split each line of FILE, or of standard input, into tokens.

    Prints one JSON array a line, with the tokens as written: before folding and stop words.
    """
    import polars as pl

    from followlens.text import tokens

    encode = json.JSONEncoder(ensure_ascii=False).encode
    try:
        while lines := file.readlines(1 if file.isatty() else _BATCH_CHARACTERS):
            rows = tokens.tokenize(pl.Series(lines)).to_list()
            sys.stdout.buffer.write("".join(f"{encode(row)}\n" for row in rows).encode())
            sys.stdout.buffer.flush()
    except UnicodeDecodeError:
        raise FollowlensError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None


COMMANDS: list[click.Command] = [tokenize]
