"""A TweetNLP-style tokenizer: one regular expression, which Polars runs as an automaton.

At each position the first alternative that matches wins. There is no backtracking, and an
alternative that can fail late looks only a few words ahead, so time is linear in the text.
No token holds white space.
"""

import re
from collections.abc import Callable

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from followlens.text.folding import HAN, HIRAGANA, KATAKANA, THAI

_Splitter = Callable[[pl.Series], pl.Series]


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
_SYMBOLS = r"\u2000-\u2bff\U0001f000-\U0001faff"
_EASTERN = rf"\uac00-\ud7a3\u3000-\u303f\uff00-\uffef{_UNSPACED}"
_URL_PART = rf"[^\s\p{{Cc}}<>\"()\[\]«»{_SYMBOLS}{_EASTERN}]"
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


# All of Unicode's letters make the automaton too big for its cache, and most text needs few.
_WESTERN = r"\x00-\xff\ufe0f"
_WESTERN_PATTERN = re.sub(r"\\p\{[LNM]\}", lambda found: f"[{found[0]}&&[{_WESTERN}]]", PATTERN)
_NOT_WESTERN = rf"[\p{{L}}\p{{N}}\p{{M}}{HAN}--{_WESTERN}]"


def tokenize(texts: pl.Series) -> pl.Series:
    """Each text's tokens, as written."""
    texts = texts.fill_null("")
    return _either(texts, texts.str.contains(_NOT_WESTERN), _by_stretch, _western)


def _western(texts: pl.Series) -> pl.Series:
    return texts.str.extract_all(_WESTERN_PATTERN)


def _by_stretch(texts: pl.Series) -> pl.Series:
    """Text repeats itself, so the slow pattern sees each stretch between spaces only once."""
    stretches = pc.ascii_split_whitespace(texts.to_arrow().cast(pa.large_string()))
    encoded = stretches.flatten().dictionary_encode()
    distinct = pl.Series(encoded.dictionary)
    split = _either(distinct, distinct.str.contains(_NOT_WESTERN), _any_script, _western)
    tokens = split.to_arrow().take(encoded.indices)
    offsets = tokens.offsets.take(stretches.offsets)
    return pl.Series(pa.LargeListArray.from_arrays(offsets, tokens.values))


def _any_script(stretches: pl.Series) -> pl.Series:
    han = stretches.str.contains(f"[{HAN}]")
    return _either(stretches, han, _with_han, lambda rest: rest.str.extract_all(PATTERN))


def _with_han(stretches: pl.Series) -> pl.Series:
    japanese = stretches.str.contains(f"[{HIRAGANA}{KATAKANA}]")
    cut = map(_cut_han, stretches.str.extract_all(PATTERN).to_list(), japanese)
    return pl.Series(list(cut), dtype=pl.List(pl.String))


def _either(texts: pl.Series, chosen: pl.Series, special: _Splitter, usual: _Splitter) -> pl.Series:
    """Splits the chosen texts one way and the rest another, keeping their order."""
    if not chosen.any():
        return usual(texts)
    both = pl.concat([special(texts.filter(chosen)), usual(texts.filter(~chosen))], rechunk=True)
    return both.gather(pl.concat([chosen.arg_true(), (~chosen).arg_true()]).arg_sort())


def _cut_han(tokens: list[str], japanese: bool) -> list[str]:
    import rjieba  # loads its dictionary, which most corpora never need

    cut = _cut_kanji if japanese else rjieba.cut
    return [word for token in tokens for word in (cut(token) if _IS_HAN(token) else [token])]


def _cut_kanji(run: str) -> list[str]:
    """Most Japanese compounds are made of pairs. A last odd character is usually a suffix."""
    return re.findall("..(?:.$)?|.", run)


_IS_HAN = re.compile(f"[{HAN}]").match
