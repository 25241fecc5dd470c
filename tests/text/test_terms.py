import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens.text.folding import fold, folding_table
from followlens.text.terms import post_terms


def terms(text, language=None):
    return post_terms(pl.Series([text]), pl.Series([language], dtype=pl.String))[0].to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @Ann: it's just like, don't… hahaha http://t.co/x 10am 3rd 2024 😀 :D", "@ann"),
        ("#Tea TEA $TEA Ｔｅａ tea's Tea™", "tea tea tea tea tea tea"),
        ("U.S. COVID-19 5G C++ Straße l’économie", "u.s covid-19 5g c++ strasse économie"),
        ("jam &amp; toast &lt;3", "jam toast"),
        ("Soldiers die in war", "soldiers die war"),
        ("Die Wahl war nicht knapp", "wahl knapp"),
        ("Los precios son muy altos", "precios altos"),
        ("我们的足球", "足球"),
        ("コーヒーを飲みます", "コーヒー 飲"),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected.split()


def test_a_declared_language_settles_only_close_cases():
    assert terms("Die Wahl", "de-AT") == ["wahl"]
    assert terms("the end of the war", "de") == ["end", "war"]


@given(st.text())
def test_terms_are_already_folded(text):
    assert all(fold(term) == term and " " not in term for term in terms(text))


TABLE = dict(zip(*folding_table().to_pydict().values(), strict=True))


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(sorted(TABLE))))
def test_the_table_repeats_fold(text):
    assert unicodedata.normalize("NFC", "".join(TABLE.get(c, c) for c in text)) == fold(text)
