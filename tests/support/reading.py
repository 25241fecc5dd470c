"""Reads files as `import` would, without storing them."""

from collections import defaultdict

from followlens.lake.rejects import BadRow
from followlens.sources.options import ReadOptions
from followlens.sources.reading import read_file
from followlens.sources.walk import Walk


def read(path, **options):
    """Rows as dicts by kind, and BadRows under "bad"."""
    found = defaultdict(list)

    def take(file):
        for part in read_file(file).parts:
            if isinstance(part, BadRow):
                found["bad"].append(part)
            else:
                found[part[0]] += part[1].to_pylist()

    Walk([path], ReadOptions(**options)).visit(take)
    return found
