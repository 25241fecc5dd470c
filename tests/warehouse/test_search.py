import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens import warehouse
from followlens.catalog.database import DatabaseError
from followlens.catalog.schema import migrate
from followlens.errors import FollowlensError
from followlens.settings import load_settings
from followlens.storage import Storage
from followlens.text.folding import fold
from followlens.warehouse.answers import Answers
from tests.support.database import fresh_database
from tests.support.models import PRIORS, write_model

SPELLINGS = [
    *["Straße", "İstanbul", "ΟΔΌΣ", "Москва", "café", "ＦＵＬＬ", "ﬁsh", "हिन्दी", "سلام", "한국"],
    *["北京", "北京大学", "大学", "コーヒー", "กาแฟ", "👩🏽‍🔬", "🇳🇴", "@NASA", "covid", "COVID-19"],
    *["U.S", "C++", "AT&T", "O’Brien", "machine", "machine learning", "12345", "war", "x" * 100],
]
TERMS = sorted(map(fold, SPELLINGS))
TOPICS = 12
random = np.random.default_rng(0)
WORDS = np.ceil(random.random((len(TERMS), TOPICS)) ** 6 * 20)
# Flat lists full of ties, so that the winners often lie beyond the lists' heads.
FOLLOWEES = random.integers(0, 12, (1500, TOPICS))
LOCALES = ["LOCALE 'C'", "LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'tr-TR'"]


def published(postgres, folder, options):
    settings = load_settings(home=folder)
    storage = Storage(settings.storage_uri)
    with fresh_database(postgres, options) as database:
        migrate(database)
        model = write_model(database, storage, TERMS, WORDS, FOLLOWEES)
        warehouse.publish(database, storage, settings, model)
        yield Answers(database)


@pytest.fixture(scope="module")
def answers(postgres, tmp_path_factory):
    yield from published(postgres, tmp_path_factory.mktemp("search"), "")


@pytest.fixture(params=["", *LOCALES])
def in_any_locale(request, postgres, tmp_path):
    try:
        yield from published(postgres, tmp_path, f"TEMPLATE template0 {request.param}")
    except DatabaseError as error:
        if "icu" not in str(error).lower() and "locale_provider" not in str(error):
            raise
        pytest.skip("this Postgres has no ICU locales")


def test_every_term_finds_itself(in_any_locale):
    for spelling in SPELLINGS + TERMS:
        assert in_any_locale.query_terms(spelling).rows == [(fold(spelling), True)]
    assert in_any_locale.search("CAFÉ", method="FLDA").rows


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_sql_folds_as_the_corpus_did(answers, text):
    assert answers.sql("SELECT published.fold(1, %s)", [text]).rows == [(fold(text),)]


@pytest.mark.parametrize(
    ("query", "known", "unknown"),
    [
        ("the #Machine \n learning's war!", ["machine learning", "war"], []),
        ("machine learnings", ["machine"], ["learnings"]),
        ("covid-19, covid-20; warm", ["covid-19", "covid"], ["20", "warm"]),
        ("北京大学熊猫大学", ["北京大学", "大学"], ["熊猫"]),
        ("cafe\u0301\0zzz", ["café"], ["zzz"]),
        ("%_'); --", [], ["_"]),
        ("", [], []),
    ],
)
def test_a_query_is_cut_into_its_longest_terms(answers, query, known, unknown):
    rows = answers.query_terms(query).rows
    assert [word for word, is_known in rows if is_known] == known
    assert [word for word, is_known in rows if not is_known] == unknown


@given(st.lists(st.sampled_from(TERMS), min_size=1, max_size=8), st.sampled_from([1, 20, 2000]))
def test_search_is_equation_9(answers, terms, limit):
    query = ", ".join(terms)
    sigma = (FOLLOWEES + PRIORS.gamma) / (FOLLOWEES.sum(0) + len(FOLLOWEES) * PRIORS.gamma)
    scores, supporters = np.zeros(len(sigma)), np.zeros(len(sigma))
    for topic_id, _, weight in sorted(answers.query_topics(query).rows):
        scores += weight * np.where(FOLLOWEES, sigma, 0)[:, topic_id - 1]
        supporters += FOLLOWEES[:, topic_id - 1]
    best = [n for n in np.argsort(-scores, kind="stable")[:limit] if scores[n]]
    assert [row[:5] for row in answers.search(query, limit, "flda").rows] == [
        (rank, f"id{n:04}", f"User{n}", scores[n], supporters[n]) for rank, n in enumerate(best, 1)
    ]


@given(st.lists(st.integers(0, len(TERMS) - 1), min_size=1, max_size=8))
def test_folding_in_is_em_without_the_prior_in_the_weights(answers, terms):
    phi = (WORDS + PRIORS.beta) / (WORDS.sum(0) + len(TERMS) * PRIORS.beta)
    counts, sizes = np.zeros(TOPICS), WORDS.sum(0) + 1
    for _ in range(20):
        shares = (counts + PRIORS.alpha * sizes / sizes.mean()) * phi[terms]
        counts = (shares / shares.sum(1, keepdims=True)).sum(0)
    counts[counts < 0.02 * len(terms)] = 0
    rows = answers.query_topics(", ".join(TERMS[t] for t in terms)).rows
    assert {topic_id: weight for topic_id, _, weight in rows} == pytest.approx(
        {k + 1: count / counts.sum() for k, count in enumerate(counts) if count}
    )


def test_unknown_words_are_named_and_alone_rank_nobody(answers):
    result = answers.search("zzz the war yyy zzz", 1)
    assert result.rows[0][result.columns.index("unmatched_words")] == ["zzz", "yyy"]
    assert answers.search("zzz the").rows == []
    assert answers.sql("SELECT * FROM analytics.search_influencers(NULL)").rows == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["war", 5, "magic"], 'no method "magic". Choose from: .*flda'),
        (["war", -1], "from 0 to 100,000"),
        (["war " * 20_000], "over 50,000 characters"),
    ],
)
def test_a_bad_search_is_explained(answers, arguments, message):
    with pytest.raises(FollowlensError, match=message):
        answers.search(*arguments)
