"""A TweetNLP-style tokenizer: one regular expression, which Polars runs as an automaton.

At each position the first alternative that matches wins. There is no backtracking, and an
alternative that can fail late looks only a few words ahead, so time is linear in the text.
No token holds white space.
"""

import re

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from followlens.text.folding import HAN, HIRAGANA, KATAKANA, THAI


def _any(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


# Unicode word boundaries would push the regex engine off its fast path.
_EDGE, _NO_EDGE = r"(?-u:\b)", r"(?-u:\B)"
_UNSPACED = HAN + HIRAGANA + KATAKANA + THAI
_START = rf"[\p{{L}}\p{{N}}_--{_UNSPACED}ℹ]"
# Marks, soft hyphens and the joiners of Persian and Indic spelling stay inside a word.
_LETTERS = rf"{_START}[\p{{L}}\p{{N}}\p{{M}}_\u00ad\u200c\u200d--{_UNSPACED}]*"
_WORD = rf"{_LETTERS}(?:['’`´\-‐‑·]{_LETTERS})*"

# Without a path, only endings that are rarely words count, or "ok.so" would be a link.
_ENDING = _any(
    "(?i-u:com|org|net|edu|gov|mil|info|biz)",
    "app|dev|xyz|news|social|blog|online|io|co|ly|tv|fm|gg|ai|eu",
    "uk|de|fr|jp|cn|ru|br|ca|au|nl|ch|se|pl|nz|kr|tw|mx|ar|za|ie|dk|fi|cz|pt",
)
_LABEL = "[A-Za-z0-9]+"
_HOST = rf"{_LABEL}(?:(?:\.|--?){_LABEL}){{0,6}}"
_EASTERN = rf"\uac00-\ud7a3\u3000-\u303f\uff00-\uffef{_UNSPACED}"
_URL_PART = rf"[^\s\p{{C}}<>\"()\[\]“”‘’«»…\p{{So}}{_EASTERN}]"
_URL_END = rf"[\p{{L}}\p{{N}}/=_#+\-&&{_URL_PART}]"
_BRACKETS = rf"\({_URL_PART}*\)"
_URL_REST = rf"(?:{_URL_PART}|{_BRACKETS})*(?:{_URL_END}|{_BRACKETS})"
URL = _any(
    rf"(?i-u:https?://|www\.)(?:[{_UNSPACED}\-]{{1,20}}\.)?{_URL_REST}",
    rf"{_HOST}\.(?:{_ENDING}|[a-z]{{2}})(?::[0-9]+)?/(?:{_URL_REST})?",
    rf"{_HOST}\.{_ENDING}{_EDGE}",
)
_NAME = "[A-Za-z0-9_]+"
_SERVER = rf"{_HOST}\.[A-Za-z]{{2,}}"
_EMAIL = rf"{_NAME}(?:[.+\-]{_NAME}){{0,4}}@{_SERVER}"
_MENTION = "[@＠]" + _any(
    rf"{_NAME}(?:[.\-]{_NAME}){{0,4}}@{_SERVER}",  # Mastodon
    rf"{_HOST}\.{_ENDING}{_EDGE}",  # Bluesky
    _NAME,
)
_TAG_PART = r"[\p{L}\p{N}\p{M}_\u200c\u200d·・〜～〃゛゜׳״་༌־]"
_HASHTAG = rf"[#＃][\p{{N}}_]*\p{{L}}{_TAG_PART}*"
_CASHTAG = rf"{_NO_EDGE}\$[A-Za-z]{{1,6}}(?:[._][A-Za-z]{{1,2}})?{_EDGE}"

_PICTURE = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*"
_EMOJI = _any(
    r"\p{Regional_Indicator}{2}", r"[0-9#*]\ufe0f?\u20e3", rf"{_PICTURE}(?:\u200d{_PICTURE})*"
)
_EMOTICON = _any(
    rf">?[:;=]['\-^]?(?:\)+|\(+|\]+|\[+|/+|[\\|*}}{{]|(?:D+|[Pp]+|[OoSsd]){_EDGE})",
    rf"{_NO_EDGE}[(\[]-?[:;=]{_NO_EDGE}",
    rf"</?3+{_EDGE}",
    rf"\(?{_any('[-^>*;¬]_+[-^<>*;¬]', '>[.]<', '-[.]-', '[ಠ][_◡][ಠ]')}\)?",
    r"\^[.\-]?\^|¯\\_\(ツ\)_/¯|\\[om]/",
    rf"[oO0]\.[oO]{_EDGE}",
)
_ARROW = "<+[-=]+>*|[-=]{1,12}>+"
_ENTITY = "&(?:amp|lt|gt|quot|apos|nbsp|#[0-9]+);"

_NUMBER = _any(
    rf"[$£€¥₹]?[0-9]+(?:[.,:/][0-9]+)+(?:%|[kKmMbB]{_EDGE})?",
    "[$£€¥₹][0-9]+[A-Za-z]*",
    "[0-9]+(?:-[0-9]+)?%",
    f"#[0-9]+{_EDGE}",
)
_ABBREVIATION = _any(
    rf"(?:[A-Za-z]\.)+[A-Za-z](?:\.|{_EDGE})",
    r"(?:[Mm]rs?|[Mm]s|[Dd]r|[SJ]r|St|Mt|Sen|Rep|Gov|Gen|Lt|Sgt|Prof|vs)\.",
    rf"[A-Za-z]/[A-Za-z]{_EDGE}|[Ww]/",  # b/c, w/o
    rf"[A-Za-z]{{1,3}}&[A-Za-z]{{1,2}}{_EDGE}",  # AT&T
    rf"[A-Za-z]\+\+|[CFcf]#{_NO_EDGE}",
)
_PUNCTUATION = _any(
    rf"""['".?!,…]+(?::{_NO_EDGE})?""",
    *(f"{re.escape(mark)}+" for mark in "-*:&~=«»()[]{}"),
    "<+|>+",
)

PATTERN = _any(
    _EMAIL,
    URL,
    _MENTION,
    _EMOJI,
    _HASHTAG,
    _CASHTAG,
    _ENTITY,
    _ARROW,
    _EMOTICON,
    _NUMBER,
    _ABBREVIATION,
    _WORD,
    f"[{HAN}]+|[{HIRAGANA}]+|[{KATAKANA}]+|[{THAI}]+",
    _PUNCTUATION,
    r"[^\s\p{Cc}\p{Cf}\p{M}]",
)


# Unicode's classes make the automaton too big for its cache. Most text needs few of their members.
_WESTERN = r"\x00-\xff\u2010-\u2027"
_WESTERN_PATTERN = re.sub(r"\\p\{\w+\}", lambda found: f"[{found[0]}&&[{_WESTERN}]]", PATTERN)


def tokenize(texts: pl.Series) -> pl.Series:
    """Each text's tokens, as written."""
    spellings, uses, offsets = numbered_tokens(texts)
    values = spellings.to_arrow().cast(pa.large_string()).take(uses)
    return pl.Series("tokens", pa.LargeListArray.from_arrays(offsets, values))


def numbered_tokens(texts: pl.Series) -> tuple[pl.Series, NDArray[np.int32], NDArray[np.int64]]:
    """Text i's tokens are `spellings[uses[offsets[i] : offsets[i + 1]]]`."""
    # Text repeats itself, so only the distinct stretches between spaces are split.
    stretches = pc.ascii_split_whitespace(texts.fill_null("").to_arrow().cast(pa.large_string()))
    distinct = stretches.flatten().dictionary_encode()
    tokens, order = _split(pl.Series(distinct.dictionary))
    numbers = np.arange(len(tokens.flatten()), dtype=np.int32)
    numbered = pa.LargeListArray.from_arrays(tokens.offsets, numbers)
    by_stretch = numbered.take(order[distinct.indices.to_numpy()])
    offsets = by_stretch.offsets.to_numpy()[stretches.offsets.to_numpy()]
    spellings = tokens.flatten().dictionary_encode()
    uses = spellings.indices.take(by_stretch.flatten()).to_numpy()
    return pl.Series(spellings.dictionary), uses, offsets


def _split(stretches: pl.Series) -> tuple[pa.LargeListArray, NDArray[np.int64]]:
    """The stretches' tokens, in another order, and where each stretch went."""
    plain = stretches.str.contains("^[A-Za-z]+$")
    western = ~stretches.str.contains(f"[^{_WESTERN}]") & ~plain
    han = stretches.str.contains(f"[{HAN}]")
    other = ~(plain | western | han)
    japanese = stretches.filter(han).str.contains(f"[{HIRAGANA}{KATAKANA}]")
    cut = map(_cut_han, stretches.filter(han).str.extract_all(PATTERN).to_list(), japanese)
    groups = [
        stretches.filter(plain).str.split(" "),
        stretches.filter(western).str.extract_all(_WESTERN_PATTERN),
        pl.Series(list(cut), dtype=pl.List(pl.String)),
        stretches.filter(other).str.extract_all(PATTERN),
    ]
    moved = pl.concat([group.arg_true() for group in (plain, western, han, other)])
    order = np.empty(len(stretches), np.int64)
    order[moved.to_numpy()] = np.arange(len(stretches))
    return pl.concat(groups, rechunk=True).to_arrow(), order


def _cut_han(tokens: list[str], japanese: bool) -> list[str]:
    import rjieba  # loads its dictionary, which most corpora never need

    cut = _cut_kanji if japanese else rjieba.cut
    return [word for token in tokens for word in (cut(token) if _IS_HAN(token) else [token])]


def _cut_kanji(run: str) -> list[str]:
    """Most Japanese compounds are made of pairs. A last odd character is usually a suffix."""
    return re.findall("..(?:.$)?|.", run)


_IS_HAN = re.compile(f"[{HAN}]").match
