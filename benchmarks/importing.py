"""Import speed and memory, through the `followlens import` command, beside plain alternatives.

    python -m benchmarks.importing POSTS.csv TWEETS.jsonl --scratch FOLDER

The posts, in the columns of docs/importing.md, and the v1.1 tweets are repeated up to size.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1], dtype=str).to_parquet(sys.argv[2])"
JSON_LOOP = "import sys, json\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"
# In a process of its own, since a child's peak memory starts at its parent's.
WRITE_POSTS = """
import sys, polars as pl
posts, count = pl.read_csv(sys.argv[1], infer_schema=False), int(sys.argv[3])
with open(sys.argv[2], "wb") as out:
    for start in range(0, count, len(posts)):
        ids = pl.int_range(pl.len()) * 7919 + 1_500_000_000_000_000_001 + start * 7919
        posts.head(count - start).with_columns(post_id=ids).write_csv(out, include_header=not start)
"""


def make_inputs(arguments: argparse.Namespace) -> None:
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    for count in arguments.posts_counts:
        if not (path := arguments.scratch / f"posts-{count}.csv").exists():
            run("-c", WRITE_POSTS, arguments.posts, path, count)
    if not (path := arguments.scratch / f"tweets-{arguments.tweet_count}.jsonl").exists():
        tweets = [json.loads(line) for line in arguments.tweets.read_bytes().splitlines()]
        with path.open("w") as out:
            for number, tweet in enumerate(islice(cycle(tweets), arguments.tweet_count)):
                user = tweet["user"] | {"id_str": str(number % 50_000)}
                print(json.dumps(tweet | {"id_str": str(number), "user": user}), file=out)


def run(*arguments: object, **variables: str) -> tuple[float, float]:
    """Seconds and peak megabytes of a Python process."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=os.environ | variables, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(path: Path, count: int, peer: str, peer_code: str | None) -> None:
    with path.open("rb") as file:  # so that both sides find it in the page cache
        while file.read(1 << 20):
            pass
    with tempfile.TemporaryDirectory(dir=path.parent) as lake:
        seconds, peak = run("-m", "followlens", "import", path, FOLLOWLENS_STORAGE_ROOT=lake)
        line = f"{path.name}: {seconds:.2f} s, {count / seconds:,.0f} posts/s, {peak:.0f} MB"
        if peer_code:
            peer_seconds, peer_peak = run("-c", peer_code, path, Path(lake, "peer.parquet"))
            line += f"; {peer_seconds / seconds:.2f}x the speed of {peer} ({peer_peak:.0f} MB)"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", type=Path)
    parser.add_argument("tweets", type=Path)
    parser.add_argument("--scratch", type=Path, required=True, help="keeps the inputs: 5 GB")
    parser.add_argument("--posts-counts", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--tweet-count", type=int, default=400_000)
    parser.add_argument("--make-only", action="store_true")
    arguments = parser.parse_args()
    make_inputs(arguments)
    if arguments.make_only:
        return
    run("-m", "followlens", "db", "start")
    for count in arguments.posts_counts:
        peer = PANDAS if count <= 2_000_000 else None  # pandas holds the whole file in memory
        compare(arguments.scratch / f"posts-{count}.csv", count, "pandas to Parquet", peer)
    tweets = arguments.scratch / f"tweets-{arguments.tweet_count}.jsonl"
    compare(tweets, arguments.tweet_count, "a json.loads loop", JSON_LOOP)


if __name__ == "__main__":
    main()
