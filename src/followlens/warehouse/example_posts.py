"""Chooses a few posts that show what each topic is about."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from polars import col

from followlens.blocks.corpus import posts_folder
from followlens.models.block import Ints
from followlens.models.estimates import smooth
from followlens.models.folding_in import fold_in
from followlens.models.matching import mark_weights
from followlens.storage import Storage
from followlens.training.model import Model, model_path, read_topic_counts
from followlens.warehouse.tables import Batch

EXAMPLES = 10  # of a topic
_CANDIDATES = 60_000
_LONGEST = 1_000  # characters
_LEAST_SHARE = 0.5  # of a post's words, for it to be an example of the topic
_SHORT = 5  # words added to each post's length, so that one lucky word does not win
# A post that names nobody need not go when somebody else is erased.
_NAMES_SOMEONE = r"(?i)[@＠]|\b(twitter|x)\.com/|bsky\.app/"


def example_posts(storage: Storage, model: Model, topic_ids: Ints) -> Iterator[Batch]:
    """None if the run's corpus has no posts, or is gone."""
    posts = _candidates(storage, model)
    if posts.is_empty():
        return
    best = (
        _scored(storage, model, posts)
        .filter(col("topic_share") >= _LEAST_SHARE)
        .sort("score", "post", descending=[True, False])
        .unique("words", keep="first", maintain_order=True)
        .unique(["topic", "account_id"], keep="first", maintain_order=True)
        .with_columns(place=pl.int_range(pl.len()).over("topic"))
        .filter(col("place") < EXAMPLES)
    )
    table = best.select("place", "topic_share", "created_at", "post_id", "account_id", "text")
    columns = {column.name: column.to_arrow() for column in table}
    yield columns | {"topic_id": topic_ids[best["topic"].to_numpy()]}


def _candidates(storage: Storage, model: Model) -> pl.DataFrame:
    """The newest posts that stand alone. Each file is a fair sample of the accounts."""
    folder, found = posts_folder(model.corpus.corpus_id), []
    columns = ["post_id", "account_id", "created_at", "text", "terms"]
    links = ["repost_of", "reply_to", "quote_of", "target_account_id"]
    for name in storage.names(folder):
        posts = pl.DataFrame(storage.read_table(f"{folder}/{name}", columns + links))
        posts = posts.filter(
            pl.all_horizontal(col(links).is_null()),
            col("text").str.len_chars() <= _LONGEST,
            ~col("text").str.contains(_NAMES_SOMEONE),
            col("terms") != "",
        )
        found.append(_newest(posts.select(columns)))
        if sum(map(len, found)) >= 4 * _CANDIDATES:
            break
    return _newest(pl.concat(found)).with_row_index("post") if found else pl.DataFrame()


def _newest(posts: pl.DataFrame) -> pl.DataFrame:
    order = ["created_at", "text", "account_id", "post_id"]  # total, so that the choice is too
    return posts.sort(order, descending=True, nulls_last=True).head(_CANDIDATES)


def _scored(storage: Storage, model: Model, posts: pl.DataFrame) -> pl.DataFrame:
    """Each post's main topic, and how densely it uses the words that mark that topic."""
    counts = read_topic_counts(storage, model.run_id).words
    vocabulary = storage.read_table(model_path(model.run_id, "vocabulary.parquet"), ["term"])
    uses = (
        posts.select("post", term=col("terms").str.split(" ").list.unique())
        .explode("term")
        .with_columns(length=pl.len().over("post"))
        .join(pl.DataFrame(vocabulary).with_row_index("number"), "term")
        .sort("post", "number")
    )
    owners = uses["post"].to_numpy()
    numbers, terms = np.unique(uses["number"].to_numpy(), return_inverse=True)
    used = counts[numbers]
    phi = smooth(used, counts.sum(axis=0), model.priors.beta, len(counts)).astype(np.float32)
    offsets = np.searchsorted(owners, np.arange(len(posts) + 1))
    topics, shares = fold_in(offsets, terms.astype(np.int32), phi, model.priors.alpha)
    weights = mark_weights(used[terms, topics[owners, 0]], used.sum(axis=1)[terms].clip(1))
    density = np.log1p(weights) / (uses["length"].to_numpy() + _SHORT)
    # Copies of a post, such as a campaign's, share their known words.
    words = uses.group_by("post").agg(words=col("number"))
    return posts.with_columns(
        topic=topics[:, 0],
        topic_share=shares[:, 0],
        score=np.bincount(owners, density, len(posts)) * shares[:, 0],
    ).join(words, "post")
