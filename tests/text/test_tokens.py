import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens.text.tokens import PATTERN, tokenize
from tests.support.command import followlens


def tokens(text):
    return tokenize(pl.Series([text], dtype=pl.String))[0].to_list()


@pytest.mark.parametrize(
    "spaced",
    [
        "#tea #茶道 $AAPL $BRK.A @ann @wren@b.example @ann.bsky.social ann.lee@example.org",
        "https://example.org/a_(b)?c=1 example.com www.example.org/x",
        ":) :-( ;D <3 ^_^ -_- --> &amp; !!! ...",
        "don't it’s o'brien covid-19 U.S. p.m. Mr. AT&T C++ C# w/o",
        "1,000 3.14 8:30 $5 50% #1",
        "naïve привет مرحبا हिन्दी 한국어 ภาษาไทย",
    ],
)
def test_whole_tokens(spaced):
    assert tokens(spaced) == spaced.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('red\r\nfox, "den"', 'red fox , " den "'),
        ("tea\0pots", "tea pots"),
        ("lab👩🏽\u200d🔬🇳🇴#fjord", "lab 👩🏽\u200d🔬 🇳🇴 #fjord"),
        ("jam & toast <3", "jam & toast <3"),
        ("(see http://example.org/a).", "( see http://example.org/a ) ."),
        ("see http://example.org/q" + "?" * 120, "see http://example.org/q " + "?" * 120),
        ("차(茶)" + "." * 120, "차 ( 茶 ) " + "." * 120),
        ("我喜欢足球。", "我 喜欢 足球 。"),
        ("東京都知事のコーヒー", "東京 都知事 の コーヒー"),
        (None, ""),
    ],
)
def test_splits(text, expected):
    assert tokens(text) == expected.split()


@pytest.mark.timeout(30)
@pytest.mark.parametrize("unit", ["?", "a.", "a-", "a+", "1,", "=", "@a.", "-_", "www.(", "#1"])
def test_long_runs_do_not_hang(unit):
    assert "".join(tokens(unit * 50_000)) == unit * 50_000


@given(st.lists(st.text("aD3é’…я😀 \n.:@#/-)", max_size=20)))
def test_shortcuts_agree_with_the_whole_pattern(texts):
    series = pl.Series(texts, dtype=pl.String)
    assert tokenize(series).to_list() == series.str.extract_all(PATTERN).to_list()


def test_the_command_prints_a_line_per_line(tmp_path):
    done = followlens(tmp_path, "tokenize", stdin="Hi #Tea :)\n\nça va")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert rows == [["Hi", "#Tea", ":)"], [], ["ça", "va"]]
