"""Which words are left out, and of which posts."""

from collections.abc import Iterable
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from followlens.text.folding import fold
from followlens.text.stoplists import STOP_LISTS

_LANGUAGES = list(STOP_LISTS)
_ENGLISH = _LANGUAGES.index("en")
_LONE_LETTERS = [*ascii_lowercase, *map(chr, range(ord("ぁ"), ord("ゖ") + 1))]
_DECLARED_VOTES = 1.5  # a post's `lang` settles close cases, but is often just the app's default


class _Lists(NamedTuple):
    everywhere: frozenset[str]
    by_language: list[list[str]]


@cache
def _lists() -> _Lists:
    marked = [fold(words).split() for words in STOP_LISTS.values()]
    by_language = [[word.rstrip("*") for word in words] for words in marked]
    homographs = {word[:-1] for words in marked for word in words if word.endswith("*")}
    others = {word for words in by_language for word in words} - homographs
    return _Lists(frozenset({*others, *by_language[_ENGLISH], *_LONE_LETTERS}), by_language)


def universal_stop_words() -> frozenset[str]:
    """The words that are left out whatever the language."""
    return _lists().everywhere


def query_stop_words(extra: Iterable[str] = ()) -> list[str]:
    """The words that a search skips without naming them, unless they are in the vocabulary.

    Homographs are not among them: whoever asks for "war" should hear that it is unknown.
    """
    return sorted({*universal_stop_words(), *map(fold, extra)})


def find_stop_words(
    words: pl.Series, uses: NDArray[np.integer], posts: NDArray[np.integer], declared: pl.Series
) -> NDArray[np.bool_]:
    """Whether `words[uses[i]]` is a stop word in the post `posts[i]`.

    `declared` has each post's language tag or null. The language that counts is the one with
    the most unambiguous stop words in the post, and English wins a tie.
    """
    everywhere = words.is_in(universal_stop_words()).to_numpy()
    listed = np.stack([words.is_in(stop).to_numpy() for stop in _lists().by_language], axis=1)
    stopped = everywhere[uses]
    doubtful = np.flatnonzero((listed.any(axis=1) & ~everywhere)[uses])
    unsure, unsure_of = np.unique(posts[doubtful], return_inverse=True)

    position = np.full(len(declared), -1)
    position[unsure] = np.arange(len(unsure))
    voters = np.flatnonzero(stopped & (position >= 0)[posts])
    voter_posts, voter_words = position[posts[voters]], uses[voters]
    tags = declared.gather(unsure).str.to_lowercase().str.extract("^([a-z]+)").fill_null("")
    votes = np.stack(
        [
            np.bincount(voter_posts[speaks[voter_words]], minlength=len(unsure))
            + _DECLARED_VOTES * (tags == language).to_numpy()
            for language, speaks in zip(_LANGUAGES, listed.T, strict=True)
        ],
        axis=1,
    )
    spoken = (votes == votes.max(axis=1, keepdims=True)) & (votes > votes[:, [_ENGLISH]])
    stopped[doubtful] = (spoken[unsure_of] & listed[uses[doubtful]]).any(axis=1)
    return stopped
