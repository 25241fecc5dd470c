"""Term selection: which tokens count towards topics, and how they are spelled."""

from collections.abc import Collection

import numpy as np
import polars as pl
import pyarrow as pa

from followlens.text.folding import HIRAGANA, fold
from followlens.text.stopwords import find_stop_words
from followlens.text.tokens import tokenize

# Raise this with any change under text/ that alters terms: corpora and caches depend on it.
TERMS_VERSION = 1
MAX_TERM_LENGTH = 100

_NOT_A_TERM = "|".join(
    [
        r"^[^\p{L}\p{N}@_]",  # punctuation, emoticons, emoji, prices
        r"^\P{L}*$| ",
        r"^[^@].*[@/]|^[^@].*\.[a-z]{2}",  # links and addresses
        "^[0-9]+([.,:/]|-[a-z]|(st|nd|rd|th|'?s|[ap]m?|m|b|bn|x|h|hrs?|mins?|yrs?)$)",
        f"^[{HIRAGANA}ー]+$",  # in Japanese, mostly grammar
        "^(a?(h[aei]){2,}h?|(j[aeo]){2,}j?|l+(o+l+)+|k{3,}|w{3,}|(rs){2,}|а?(ха)+х?|哈+|[ᄀ-ᇿ]+)$",
        "^(so{2,}|no{2,}|ye+s{2,}|a+h{2,}|o+h{2,}|a+w{2,}|h?m{3,}|[0o]\\.o)$",
    ]
)
_ELISION = "^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|(?:d[ae]|ne|su|a)ll|un)'"
_CLITIC = r"(?:'(?:s|d|m|ll|re|ve))+$|\.$"


def spell_terms(words: pl.Series) -> pl.Series:
    """Folds words that are already apart. `#Tea`, `$TEA` and `tea` are one term."""
    folded = words.str.to_lowercase()
    unusual = words.str.contains("[^ -~]").arg_true()
    folded.scatter(unusual, pl.Series(map(fold, words.gather(unusual)), dtype=pl.String))
    tidy = folded.str.replace_all(" {2,}", " ").str.strip_chars(" ")
    return tidy.str.replace(r"^#+(.*\p{L})|^\$(\p{L})", "${1}${2}")


def post_terms(
    texts: pl.Series, languages: pl.Series | None = None, keep: Collection[str] = ()
) -> pl.Series:
    """Each text's terms in order, with repeats. `keep` has folded stop words to spare."""
    tokens = tokenize(texts).to_arrow()
    spellings = tokens.flatten().dictionary_encode()
    terms, uses = _token_terms(pl.Series(spellings.dictionary)), spellings.indices.to_numpy()
    posts = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(tokens.offsets.to_numpy()))
    if languages is None:
        languages = pl.repeat(None, len(texts), dtype=pl.String, eager=True)
    words = terms.fill_null("")
    stopped = find_stop_words(words, uses, posts, languages)
    stopped &= ~words.is_in(list(keep)).to_numpy()[uses]
    kept = np.flatnonzero(terms.is_not_null().to_numpy()[uses] & ~stopped)
    offsets = np.concatenate([[0], np.bincount(posts[kept], minlength=len(texts)).cumsum()])
    values = words.to_arrow().cast(pa.large_string()).take(uses[kept])
    return pl.Series("terms", pa.LargeListArray.from_arrays(offsets, values))


def _token_terms(tokens: pl.Series) -> pl.Series:
    """Each token's term, or null."""
    terms = spell_terms(tokens).str.replace(_CLITIC, "").str.replace(_ELISION, "")
    unusable = (
        terms.str.contains(_NOT_A_TERM)
        | (terms.str.len_chars() > MAX_TERM_LENGTH)
        | tokens.str.contains(r"^\p{Extended_Pictographic}")  # some fold to letters
    )
    return terms.set(unusable, None)
