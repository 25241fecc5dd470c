"""Stop words."""

from collections.abc import Iterable
from string import ascii_lowercase

from followlens.text.folding import fold


def query_stop_words(extra: Iterable[str] = ()) -> list[str]:
    """The words that a search skips without naming them, unless they are in the vocabulary."""
    return sorted({*ascii_lowercase, "the", "of", "and", "don't", *map(fold, extra)})
