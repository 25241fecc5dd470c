"""Unicode and case folding, in a form that SQL can repeat: map each character, then NFC.

This is the shape of Unicode's NFKC_Casefold. Accents stay, since they tell words apart.
"""

import re
import sys
import unicodedata
from functools import cache
from itertools import groupby

import pyarrow as pa

# Ranges for a regular expression's brackets. These scripts put no space around their words.
HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HIRAGANA = "\u3041-\u3096\u309d-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"

_SPECIAL = {
    **dict.fromkeys("‘’ʼ´`＇｀", "'"),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("\u200b™℠", " "),  # NFKC would glue "tm" to the word before
    # Variation selectors, and Arabic stretching and vowel signs, which most writers leave out.
    **dict.fromkeys(map(chr, [*range(0xFE00, 0xFE10), 0x640, *range(0x64B, 0x653)]), ""),
    "İ": "i",
}


def _replacement(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) == "Cf":  # soft hyphens, joiners, direction marks
        return ""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold())
    return folded if folded == character else "".join(map(_replacement, folded))


class _Replacements(dict[int, str]):
    """Filled as characters are met, since listing all of Unicode takes most of a second."""

    def __missing__(self, code: int) -> str:
        self[code] = _replacement(chr(code))
        return self[code]


_REPLACEMENTS = _Replacements()


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_REPLACEMENTS))


@cache
def folding_table() -> pa.Table:
    """Each `character` that `fold` changes, with its `replacement`, which may be empty."""
    changed = {old: new for old in _characters() if (new := _replacement(old)) != old}
    return pa.table({"character": list(changed), "replacement": list(changed.values())})


@cache
def word_pattern() -> str:
    """Matches the smallest piece of folded text at which a term can start and end.

    It spells out code points, so it means the same to Python and to Postgres in any locale.
    """
    spaced = re.sub(f"[{HAN}{HIRAGANA}{KATAKANA}{THAI}]+", "", "".join(_characters()))
    codes = [ord(c) for c in spaced if unicodedata.category(c)[0] in "LMN"]
    runs = [
        [code for _, code in run] for _, run in groupby(enumerate(codes), lambda p: p[1] - p[0])
    ]
    letters = "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs)
    return f"[_{letters}]+|[{KATAKANA}]+|[{THAI}]+|[{HAN}{HIRAGANA}]"


@cache
def _characters() -> list[str]:
    everything = map(chr, range(1, sys.maxunicode + 1))
    return [c for c in everything if unicodedata.category(c) not in ("Cn", "Co", "Cs")]
