"""Token F1 and one-core speed beside NLTK's TweetTokenizer.

python -m benchmarks.tokenizer GOLD.jsonl [--conformance extract.yml] [--posts POSTS.csv]

GOLD has one {"text": ..., "tokens": [...]} a line. The conformance file is twitter-text's.
Speed is timed on GOLD, or on the `text` column of POSTS.
"""

import argparse
import json
import os
import time
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"

import polars as pl
import yaml
from nltk.tokenize import TweetTokenizer

from followlens.text.tokens import URL, tokenize


def spans(text, tokens):
    found, end = set(), 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0:  # the tokenizer rewrote it
            found.add((end, token))
            continue
        end = start + len(token)
        found.add((start, end))
    return found


def f1(texts, gold, predicted):
    pairs = [(spans(t, g), spans(t, p)) for t, g, p in zip(texts, gold, predicted, strict=True)]
    return 2 * sum(len(g & p) for g, p in pairs) / sum(len(g) + len(p) for g, p in pairs)


def rate(work, count):
    seconds = []
    for _ in range(3):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return count / min(seconds)


def conformance(path):
    cases = yaml.safe_load(path.read_text())["tests"]
    kinds = {
        "mentions": "^[@＠](.+)",
        "hashtags": "^[#＃](.+)",
        "cashtags": r"^\$([A-Za-z].*)",
        "urls": f"^({URL})$",
    }
    for kind, pattern in kinds.items():
        found = tokenize(pl.Series([case["text"] for case in cases[kind]]))
        right = sum(
            tokens.str.extract(pattern).drop_nulls().to_list() == case["expected"]
            for tokens, case in zip(found, cases[kind], strict=True)
        )
        print(f"twitter-text {kind}: {right} of {len(cases[kind])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--conformance", type=Path)
    parser.add_argument("--posts", type=Path)
    arguments = parser.parse_args()
    with arguments.gold.open() as lines:
        rows = [json.loads(line) for line in lines]
    texts, gold = [row["text"] for row in rows], [row["tokens"] for row in rows]
    nltk = TweetTokenizer().tokenize
    print(f"F1 followlens: {f1(texts, gold, tokenize(pl.Series(texts)).to_list()):.4f}")
    print(f"F1 NLTK: {f1(texts, gold, map(nltk, texts)):.4f}")

    many = (
        pl.read_csv(arguments.posts)["text"].drop_nulls() if arguments.posts else pl.Series(texts)
    )
    sample = many.sample(min(len(many), 2000), seed=0).to_list()
    peer = rate(lambda: [nltk(text) for text in sample], len(sample))
    ours = rate(lambda: tokenize(many), len(many))
    print(f"NLTK: {peer:,.0f} posts a second")
    print(f"followlens: {ours:,.0f} posts a second, {ours / peer:.1f}x")
    if arguments.conformance:
        conformance(arguments.conformance)


if __name__ == "__main__":
    main()
