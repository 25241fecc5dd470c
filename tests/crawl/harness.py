"""Runs crawls against local servers, and reads back what the lake then says."""

from collections import defaultdict

from followlens.lake.batches import list_files
from followlens.pipeline.crawl import crawl
from followlens.settings import load_settings
from followlens.storage import Storage


class Home:
    def __init__(self, path, database):
        self.path = path
        self.database = database

    def settings(self, **more):
        base = {"home": self.path, "database_url": self.database.url}
        return load_settings(**base | {"crawl_backoff_seconds": 0.001} | more)

    def crawl(self, server, *seeds, **more):
        settings = self.settings(**server.settings | more)
        return crawl(settings, server.network, [server.seed(name) for name in seeds])

    def rows(self, kind):
        """As stored, oldest batch first."""
        storage = Storage(self.settings().storage_uri)
        files = list_files(storage, kind)
        rows = [row for file in files for row in storage.read_table(file.path).to_pylist()]
        return sorted(rows, key=lambda row: row["batch"])

    def newest(self, kind, key="account_id"):
        return {row[key]: row for row in self.rows(kind)}

    def list_states(self):
        return {key: row["state"] for key, row in self.newest("follow_list").items()}

    def follows(self):
        """Less those that a later complete list left out."""
        replaced = defaultdict(int)
        for row in self.rows("follow_list"):
            if row["state"] == "complete":
                replaced[row["account_id"]] = row["batch"]
        return {
            (row["follower_id"], row["followee_id"])
            for row in self.rows("follow")
            if row["batch"] >= replaced[row["follower_id"]]
        }

    def tombstones(self):
        return dict(self.database.query("SELECT id, reason FROM catalog.erasures"))

    def everything_but_removals(self):
        return repr([self.rows(kind) for kind in ("post", "follow", "account", "follow_list")])
