"""The explorer's app, without Airflow around it."""

from urllib.parse import urlencode

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from followlens import warehouse
from followlens.catalog.erasures import erase_accounts
from followlens.settings import load_settings
from followlens.web import charts
from followlens.web.app import Analyst, create_app
from tests.support.models import small_model
from tests.web.site import HANDLE, MARKUP, Html, read_csv


def client_of(settings):
    return TestClient(create_app(lambda: settings, lambda: None, "/sign-in"))


@pytest.fixture(scope="module")
def client(site):
    return client_of(site.settings)


def page(client, path, status=200, /, **query):
    reply = client.get(path, params=query or None)
    assert reply.status_code == status, reply.text[-600:]
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    return Html(reply.text)


def test_every_kind_of_link_leads_somewhere_and_text_stays_text(site, client):
    waiting = ["./", f"account?id={site.reader}", f"topic?id={site.topic}"]
    seen = set()
    while waiting:
        address = waiting.pop(0)
        path = address.partition("?")[0]
        if path.endswith(".csv"):
            assert read_csv(client.get(address).raise_for_status().content), address
            continue
        for link in page(client, address).links:
            kind = link.partition("?")[0], link.partition("method=")[2]
            if kind not in seen:
                seen.add(kind)
                waiting.append(link)
    lists = "search influencers words posts interests lookalikes recommendations risers trace saved"
    assert {f"{name}.csv" for name in lists.split()} <= {path for path, _ in seen}


def test_a_search_gives_the_ranking_of_sql_with_its_reasons(site, client):
    for method in None, "flda":
        columns, rows = site.answers.search("coffee zzzz", method=method)
        expected = [dict(zip(columns, row, strict=True)) for row in rows]
        shown = page(client, "search", q="coffee zzzz", method=method or "")
        links = ["account?" + urlencode({"id": row["account_id"]}) for row in expected]
        assert len(links) == 20
        assert [link for link in shown.links if link.startswith("account?")] == links
        assert expected[0]["reason"] in shown.text
        assert "does not know: zzzz" in shown.text


def test_a_handle_in_the_search_box_finds_the_account(site, client):
    assert f"account?id={site.star}" in page(client, "search", q=f"@{HANDLE.upper()}").links


def test_a_topic_shows_label_handle_and_posts_as_written(site, client):
    text = page(client, "topic", id=site.topic).text
    post = site.answers.sql(
        "SELECT text FROM analytics.topic_posts WHERE topic_id = %s", [site.topic]
    )
    assert f"@{HANDLE}" in text
    assert MARKUP in post.rows[0][0] and any(row[0] in text for row in post.rows)
    assert "Rank over time" in text


def test_a_download_has_the_whole_list(site, client):
    reply = client.get("influencers.csv", params={"topic": site.topic})
    rows = read_csv(reply.content)
    assert len(rows) == len(site.answers.influencers(site.topic, 10_000).rows) > 25
    assert rows[0]["label"] == f"'{MARKUP}"
    assert f'filename="influencers-{site.topic}.csv"' in reply.headers["content-disposition"]


def test_the_riser_is_among_the_movers(site, client):
    assert f"account?id={site.riser}" in page(client, "movers").links


def test_it_reads_as_the_analyst(site):
    allowed = "SELECT has_schema_privilege('published', 'USAGE')"
    with Analyst(lambda: site.settings).database() as database:
        assert database.query(allowed) == [(False,)]


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("topic?id=999", 404, "no topic 999"),
        ("topic?id=tea", 400, "id: "),
        ("topic?id=99999999999", 400, "id: "),
        ("account?id=nobody", 404, "No account"),
        ("runs?id=999", 404, "no run 999"),
        ("saved?name=x", 404, "no saved search"),
        ("search?q=coffee&method=guess", 400, "Choose from"),
        ("search?q=coffee&limit=0", 400, "limit: "),
        ("search?q=zzzz", 200, "knows no word"),
        ("influencers.csv", 400, "parameter topic"),
        ("secrets.csv", 404, "no such download"),
    ],
)
def test_a_bad_request_is_explained(client, address, status, cause):
    assert cause in page(client, address, status).text


@given(st.text(max_size=30) | st.sampled_from([MARKUP, "\0", "%(q)s %s", "';--", "a\r\nb: c"]))
def test_any_text_can_be_searched_for(client, text):
    page(client, "search", q=text)
    assert client.get("search.csv", params={"q": text}).status_code == 200


def test_a_home_from_empty_to_published_to_an_erasure(database, storage, tmp_path):
    settings = load_settings(home=tmp_path / "home", database_url=database.url)
    client = client_of(settings)
    assert "Nothing is published yet" in page(client, "/", 503).text
    warehouse.publish(database, storage, settings, small_model(database, storage))
    for address in "/", "movers", "runs", "account?id=id5", "account?id=id4", "topic?id=2":
        page(client, address)
    assert "@User0" in page(client, "topic", id=1).text

    erase_accounts(database, ["id0"], "forgotten")
    assert "@User0" not in page(client, "topic", id=1).text
    page(client, "account", 404, id="id0")


def test_a_database_that_is_away_is_explained(tmp_path):
    settings = load_settings(home=tmp_path, database_url=f"postgresql://me@/x?host={tmp_path}")
    assert "Cannot reach the database" in page(client_of(settings), "/", 503).text


@given(st.lists(st.tuples(st.integers(1, 10**8), st.floats(0.2, 1e8)), min_size=3, max_size=9))
def test_points_and_ticks_stay_inside_a_chart(pairs):
    rows = [
        {"followers": a, "topic_followers": b, "sweep": a, "log_likelihood": -b} for a, b in pairs
    ]
    for chart in charts.against_fame(rows), charts.convergence(rows):
        assert all(0 <= point.x <= 100 and 0 <= point.y <= 100 for point in chart.series[0])
        for ticks in chart.x_ticks, chart.y_ticks:
            assert len(ticks) <= 10 and all(0 <= place <= 100 for place, _ in ticks)


@pytest.mark.parametrize(("last", "is_settled"), [(-7.999, True), (-7.9, False)])
def test_a_run_that_still_improves_is_not_called_settled(last, is_settled):
    points = enumerate([-10, -9, -8.5, -8, last])
    trace = [{"sweep": 10 * n, "log_likelihood": value} for n, value in points]
    assert charts.is_settled(trace) is is_settled
