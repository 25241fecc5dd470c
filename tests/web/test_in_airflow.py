"""The explorer inside the real Airflow, in Chromium."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from followlens.local.airflow.home import USER
from followlens.web.app import create_app
from followlens.web.questions import QUESTIONS
from tests.support.airflow import airflow_up
from tests.web.site import HANDLE, MARKUP, read_csv

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def airflow(site, tmp_path_factory):
    with airflow_up(tmp_path_factory.mktemp("up"), database_url=site.database.url) as airflow:
        yield airflow


@pytest.fixture(scope="module")
def signed_in(airflow, browser):
    """A link to the explorer leads through the sign-in form and back."""
    page = browser.new_page()
    page.goto(f"{airflow.url}/followlens/search?q=coffee")
    page.fill("input[name=username]", USER)
    page.fill("input[name=password]", airflow.password)
    page.click("button[type=submit]")
    expect(page.get_by_role("searchbox")).to_have_value("coffee")
    return page


def test_every_route_refuses_an_anonymous_request(airflow):
    routes = [route.path for route in create_app(None, lambda: None, "").routes]
    paths = [re.sub("{.*}", "topics", path) for path in routes]
    paths += [f"/{name}.csv" for name in QUESTIONS] + ["/docs", "/openapi.json"]
    query = {"id": 1, "q": "coffee", "topic": 1, "name": MARKUP}
    with httpx.Client(base_url=f"{airflow.url}/followlens", trust_env=False, timeout=60) as client:
        for path in paths:
            assert client.get(path, params=query).status_code == 401, path
            stale = client.get(path, params=query, headers={"cookie": "_token=old"})
            assert stale.status_code in (401, 403), path
            in_browser = client.get(path, params=query, headers={"accept": "text/html"})
            assert in_browser.headers["location"].startswith("/api/v2/auth/login?next=")
            assert not in_browser.content
    assert airflow.api.get("/followlens/topics.csv").status_code == 200


def test_from_a_search_to_a_topic_to_an_account(site, airflow, signed_in):
    page, requests = signed_in, []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{airflow.url}/followlens/")
    page.get_by_role("searchbox").fill(site.answers.topic_words(site.topic).rows[0][2])
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="flda", exact=True).click()
    expect(page.locator("[aria-current]")).to_have_text("flda")
    expect(page.locator(".reason").first).to_contain_text("follow")

    page.locator(".shares").get_by_role("link", name=MARKUP).click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("blockquote").first).to_contain_text(MARKUP)

    page.locator("table").get_by_role("link", name=HANDLE).first.click()
    expect(page.locator("h1")).to_contain_text(f"@{HANDLE}")
    for heading in "Influence against fame", "Interests", "Lookalikes", "Recommended posts":
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    assert page.locator("u").count() == 0
    assert all(url.startswith(f"{airflow.url}/followlens/") for url in requests)


def test_airflows_menu_opens_it_and_downloads_work_there(site, airflow, signed_in):
    page = signed_in
    page.goto(airflow.url)
    page.get_by_role("link", name="Explorer").click()
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name=MARKUP).last.click()
    expect(frame.locator("h1")).to_have_text(MARKUP)
    with page.expect_download() as download:
        frame.get_by_role("link", name="CSV").first.click()
    rows = read_csv(download.value.path().read_bytes())
    assert f"'{HANDLE}" in [row["handle"] for row in rows]


def test_no_page_is_wider_than_a_phone(site, airflow, signed_in):
    page = signed_in
    page.set_viewport_size({"width": 360, "height": 700})
    own = f"topic?id={site.topic}", f"account?id={site.star}"
    for address in "", "search?q=coffee", "movers", "runs", *own:
        assert page.goto(f"{airflow.url}/followlens/{address}").ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
    page.set_viewport_size({"width": 1280, "height": 720})
