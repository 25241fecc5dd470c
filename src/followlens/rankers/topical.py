"""The paper's other methods. Each gives one topic's influence, and the followers behind it."""

from collections.abc import Callable

import numpy as np

from followlens.models import pagerank
from followlens.models.block import Ints
from followlens.models.estimates import Floats, smooth
from followlens.rankers.best import Best
from followlens.rankers.files import write_lists
from followlens.rankers.usage import Job
from followlens.training.model import Kind, Model, read_account_counts, read_topic_counts

MOST_ACCOUNTS = 2000  # of a topic
_LEAST_FOLLOWS = 0.2  # as for FLDA

Influence = Callable[[Job, Model, int], tuple[Floats, Floats]]


def link_lda(job: Job, model: Model, topic: int) -> tuple[Floats, Floats]:
    follows = read_topic_counts(job.storage, model.key).followees[:, topic].astype(np.float64)
    sigma = smooth(follows, follows.sum(), model.priors.gamma, len(follows))
    return sigma * (follows >= _LEAST_FOLLOWS), np.maximum(follows, 1)


def tspr(job: Job, model: Model, topic: int) -> tuple[Floats, Floats]:
    steps = pagerank.even_steps(job.follows())
    return pagerank.pagerank(steps, _words(job, model, topic)), job.get("accounts")["followers"]


def twitterrank(job: Job, model: Model, topic: int) -> tuple[Floats, Floats]:
    accounts, words = job.get("accounts"), _words(job, model, topic)
    theta = smooth(words, accounts["token_count"], model.priors.alpha, model.topics)
    # Text that arrives counted has no posts, so its words stand in for them.
    posts = np.where(accounts["post_count"], accounts["post_count"], accounts["token_count"])
    steps = pagerank.twitterrank_steps(job.follows(), posts.astype(np.float64), theta)
    return pagerank.pagerank(steps, words), accounts["followers"]


METHODS: dict[str, tuple[Kind, Influence]] = {
    "link-lda": ("link-lda", link_lda),
    "tspr": ("lda", tspr),
    "twitterrank": ("lda", twitterrank),
}


def list_topic(job: Job, method: str, model: Model, topic: int) -> None:
    influence, supporters = METHODS[method][1](job, model, topic)
    accounts: Ints = np.arange(len(influence), dtype=np.int32)
    best = Best(np.array([MOST_ACCOUNTS]))
    best.offer(np.zeros_like(accounts), accounts, influence)
    kept = best.entries()
    kept = kept._replace(groups=kept.groups + topic)
    write_lists(job.storage, job.run_id, method, topic, kept, np.rint(supporters[kept.ids]))


def _words(job: Job, model: Model, topic: int) -> Floats:
    """Each account's words in an LDA topic."""
    words = np.zeros(model.corpus.account_count)
    for block in range(model.corpus.block_count):
        counts = read_account_counts(job.storage, model.key, block)
        words[counts.accounts] = counts.topics[:, topic]
    return words
