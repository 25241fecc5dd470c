"""The notifier, and `status --check`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from followlens.catalog import crawls
from followlens.errors import FollowlensError
from followlens.pipeline.freshness import overdue
from followlens.pipeline.ingest import import_paths
from followlens.pipeline.nightly import model_and_publish
from followlens.pipeline.notifier import notify
from followlens.settings import load_settings
from tests.airflow import network
from tests.support.command import followlens


@pytest.fixture
def webhook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200 if self.path == "/right-secret" else 403)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_message_stays_text_in_a_chat_and_in_a_command(webhook, tmp_path):
    message, copy = "<!channel> @all $(exit 1)", tmp_path / "copy"
    url = f"{webhook.url}/right-secret"
    notify(load_settings(notify_url=url, notify_command=["tee", str(copy)]), message)
    assert copy.read_text() == f"{message}\n"
    assert webhook.bodies == [{"text": "‹!channel› @\u200ball $(exit 1)"}]


def test_a_broken_notifier_stops_no_other_and_keeps_its_secret(webhook, tmp_path, caplog):
    caplog.set_level("INFO")
    url, command = f"{webhook.url}/wrong-secret", ["tee", str(tmp_path / "copy")]
    with pytest.raises(FollowlensError, match="status 403") as error:
        notify(load_settings(notify_url=url, notify_command=command), "Failed")
    assert (tmp_path / "copy").exists() and "wrong-secret" not in f"{error.value}{caplog.text}"
    with pytest.raises(FollowlensError, match="cannot be run"):
        notify(load_settings(notify_command=[str(tmp_path / "missing")]), "Failed")


def test_what_is_overdue(settings, database, tmp_path):
    def late(**changes):
        return " ".join(overdue(settings.model_copy(update=changes)))

    done = followlens(settings.home, "status", "--check", check=False, database_url=database.url)
    assert done.returncode == 1 and "No data has arrived yet. No run is published" in done.stderr
    network.write_files(tmp_path / "files")
    import_paths(settings, [tmp_path / "files"])
    model_and_publish(settings.model_copy(update={"sweeps": 2}))
    followlens(settings.home, "status", "--check", database_url=database.url)
    assert late(overdue_hours=1e-9) == "The newest data arrived 0 hours ago."

    (tmp_path / "more.csv").write_text("follower_id,followee_id\nann,bo\n")
    import_paths(settings, [tmp_path / "more.csv"])
    assert not late() and "Run 1 lacks data" in late(overdue_hours=1e-9)

    seeded = {"bluesky_seeds": ["wren.test"]}
    assert late(**seeded) == "The source bluesky has never succeeded."
    crawls.finish(database, crawls.begin(database, "bluesky"))
    assert not late(**seeded)
    database.execute("UPDATE catalog.crawl_runs SET finished_at = now() - interval '40 hours'")
    assert late(**seeded) == "The source bluesky last succeeded 40 hours ago."
    assert not late()  # it is no longer crawled
