"""How much of a niche a small crawl finds, and how fast it runs beside a plain request loop.

    python -m benchmarks.crawling [--accounts 10000] [--topics 20] [--seeds leading|members]

A simulated network is served on loopback by the tests' Bluesky server. `followlens crawl` gets
five seeds in one niche and a tenth of the accounts; then `followlens run` ranks with its defaults.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from followlens.simulate import names
from followlens.simulate.records import records
from followlens.simulate.world import Shape, World
from tests.support.bluesky_server import BlueskyServer, did, handle
from tests.support.command import followlens
from tests.support.social import Society

NICHE, TOP = 0, 50
PLAIN_LOOP = """
import httpx, json, sys
with httpx.Client(base_url=sys.argv[1], trust_env=False) as client:
    for path, query in json.load(sys.stdin):
        client.get(path, params=query).json()
"""
# A niche can be split over several topics, so each way to ask for it is scored.
_TOPIC = """
SELECT account_id FROM analytics.topic_influencers WHERE rank <= {top} AND topic_id = (
    SELECT topic_id FROM analytics.query_topics('{word}') JOIN analytics.topics USING (topic_id)
    ORDER BY %s DESC LIMIT 1
)
"""
QUERIES = {
    "search": "SELECT account_id FROM analytics.search_influencers('{word}', {top})",
    "the query's largest topic": _TOPIC % "link_share",
    "the query's first topic": _TOPIC % "weight",
}


def plain_loop_seconds(server: BlueskyServer) -> float:
    """The crawl's own requests, one after another, with nothing mapped or stored."""
    requests = json.dumps([(request.path, request.query) for request in server.requests])
    start = time.perf_counter()
    command = [sys.executable, "-c", PLAIN_LOOP, server.url]
    subprocess.run(command, input=requests, text=True, check=True)
    return time.perf_counter() - start


def measure(arguments: argparse.Namespace, home: Path) -> None:
    topics = arguments.topics
    world = World(Shape(arguments.accounts, topics, terms=100 * topics, seed=arguments.seed))
    pool = world.influencers(NICHE, TOP if arguments.seeds == "leading" else arguments.accounts)
    chosen = np.random.default_rng(arguments.seed).choice(pool, 5, replace=False)
    seeds = [handle(names.account_id(account)) for account in chosen]

    with BlueskyServer(Society.from_records(records(world))) as server:
        server.interfere = lambda request: time.sleep(arguments.latency)
        followlens(home, "db", "start")
        options = ["--accounts", arguments.accounts // 10, "--seed", *seeds]
        start = time.perf_counter()
        print(followlens(home, "crawl", "bluesky", *options, **server.settings).stdout, end="")
        seconds = time.perf_counter() - start
        print(f"{len(server.requests):,} requests in {seconds:.1f} s")
        if arguments.speed:
            print(f"{plain_loop_seconds(server) / seconds:.1f} times as fast as a plain loop")
            return

    followlens(home, "run")
    score(world, home)


def score(world: World, home: Path) -> None:
    truth = {did(names.account_id(account)) for account in world.influencers(NICHE, TOP)}
    for name, query in QUERIES.items():
        query = query.format(top=TOP, word=names.word(NICHE, 0, world.shape.topics))
        rows = json.loads(followlens(home, "sql", query, "--format", "json").stdout)
        found = truth & {row["account_id"] for row in rows}
        print(f"{len(found)} of the niche's top {TOP}, by {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=10_000)
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--seeds",
        choices=["leading", "members"],
        default="leading",
        help="draw the seeds from the niche's top 50, or from all of its members",
    )
    parser.add_argument("--latency", type=float, default=0, help="seconds added to each reply")
    parser.add_argument("--speed", action="store_true", help="time a plain loop, and do not train")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        try:
            measure(arguments, Path(home))
        finally:
            followlens(home, "db", "stop", check=False)


if __name__ == "__main__":
    main()
