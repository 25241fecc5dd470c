"""What a post is about: its topics under the model, and its weighted keywords."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from polars import col

from followlens.models.estimates import smooth
from followlens.models.folding_in import fold_in
from followlens.storage import Storage
from followlens.training.model import Model, model_path, read_topic_counts

KEYWORDS = 5

# A topic or keyword that a post lacks is -1, with weight 0.
CONTENT: dict[str, Any] = {
    "topic": pl.Int32,
    "topics": pl.Array(pl.Int32, 2),
    "topic_weights": pl.Array(pl.Float32, 2),
    "keywords": pl.Array(pl.Int32, KEYWORDS),
    "keyword_weights": pl.Array(pl.Float32, KEYWORDS),
    "length": pl.Int32,
}


class TopicModel(NamedTuple):
    storage: Storage
    model: Model


def describe_content(topic_model: TopicModel, terms: pl.Series) -> pl.DataFrame:
    """A row of CONTENT for each post's space-separated terms."""
    storage, model = topic_model
    path = model_path(model.key, "vocabulary.parquet")
    vocabulary = pl.DataFrame(storage.read_table(path, ["term"])).with_row_index("word")
    counts = read_topic_counts(storage, model.key).words
    used = counts.sum(axis=1, dtype=np.float64)
    uses = terms.str.split(" ").to_frame("term").with_row_index("post").explode("term")
    uses = uses.join(vocabulary.filter(used > 0), "term", maintain_order="left")
    posts, words = uses["post"].to_numpy(), uses["word"].to_numpy().astype(np.int32)
    lengths = np.bincount(posts, minlength=len(terms))

    phi = smooth(counts, counts.sum(axis=0, dtype=np.float64), model.priors.beta, len(counts))
    offsets = np.append(0, lengths.cumsum())
    topics, shares = fold_in(offsets, words, np.ascontiguousarray(phi), model.priors.alpha)

    # A keyword weighs its uses in the post times its rarity in the model.
    weighted = (
        uses.with_columns(weight=np.log1p(used.sum() / used[words]))
        .group_by("post", "word")
        .agg(col("weight").sum())
        .sort("post", "weight", "word", descending=[False, True, False])
    )
    rows = weighted["post"].to_numpy()
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = places < KEYWORDS
    keywords = np.full((len(terms), KEYWORDS), -1, np.int32)
    weights = np.zeros(keywords.shape, np.float32)
    keywords[rows[kept], places[kept]] = weighted["word"].to_numpy()[kept]
    weights[rows[kept], places[kept]] = weighted["weight"].to_numpy()[kept]
    weights /= weights.sum(axis=1, keepdims=True).clip(1e-9)
    columns = topics[:, 0], topics, shares, keywords, weights, lengths
    return pl.DataFrame(dict(zip(CONTENT, columns, strict=True))).cast(pl.Schema(CONTENT))
