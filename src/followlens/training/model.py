"""A trained model as stored: `models/<run id>/`, complete without its corpus.

It holds counts averaged over the last sweeps. `models.estimates.smooth` turns them into
parameters, with K topics, V terms and M accounts:

    theta = smooth(account topics, their row sums,    alpha,   K)
    mu    = smooth(topical links,  the account's links, rho,   2)
    phi   = smooth(words,          their column sums, beta,    V)
    sigma = smooth(followees,      their column sums, gamma,   M)
    pi    = smooth(popularity,     its sum,           epsilon, M)
"""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from followlens.blocks.arrays import read_arrays, write_arrays
from followlens.blocks.corpus import Corpus, accounts_path, vocabulary_path
from followlens.models.block import Ints
from followlens.models.estimates import Floats
from followlens.models.priors import Priors
from followlens.storage import Storage

FORMAT = 1
MODELS = "models"


class TopicCounts(NamedTuple):
    words: Floats  # (V, K) tokens
    followees: Floats  # (M, K) follows credited to the topic
    popularity: Floats  # (M,) follows credited to no topic


class AccountCounts(NamedTuple):
    """One block's accounts. An account with no word and no link is in no block."""

    accounts: Ints  # (A,) ascending account numbers
    topics: Floats  # (A, K) the account's tokens and links
    topical_links: Floats  # (A,) its links that are credited to a topic


@dataclass(frozen=True)
class Model:
    """The manifest of a finished model."""

    run_id: int
    corpus: Corpus
    topics: int
    sweeps: int
    seed: int
    priors: Priors
    engine: str
    warm_start: int | None  # the run that it started from
    content_share: float  # of all links, those credited to a topic
    trace: list[tuple[int, float]]  # (sweep, log joint per sample)

    @property
    def log_likelihood(self) -> float:
        return self.trace[-1][1]


def model_path(run_id: int, name: str) -> str:
    return f"{MODELS}/{run_id}/{name}"


def copy_names(storage: Storage, corpus: Corpus, run_id: int) -> None:
    """Gives the model its own copy of the tables that say who and what the numbers stand for."""
    storage.copy(accounts_path(corpus.corpus_id), model_path(run_id, "accounts.parquet"))
    storage.copy(vocabulary_path(corpus.corpus_id), model_path(run_id, "vocabulary.parquet"))


def write_topic_counts(storage: Storage, run_id: int, counts: TopicCounts) -> None:
    write_arrays(storage, model_path(run_id, "topics.arrow"), counts._asdict())


def read_topic_counts(storage: Storage, run_id: int) -> TopicCounts:
    return TopicCounts(**read_arrays(storage, model_path(run_id, "topics.arrow")))


def write_account_counts(storage: Storage, run_id: int, block: int, counts: AccountCounts) -> None:
    write_arrays(storage, _account_counts_path(run_id, block), counts._asdict())


def read_account_counts(storage: Storage, run_id: int, block: int) -> AccountCounts:
    return AccountCounts(**read_arrays(storage, _account_counts_path(run_id, block)))


def commit_model(storage: Storage, model: Model) -> None:
    manifest = asdict(model) | {"priors": model.priors._asdict()}
    storage.write_manifest(model_path(model.run_id, "manifest.json"), FORMAT, manifest)


def find_model(storage: Storage, run_id: int) -> Model | None:
    path = model_path(run_id, "manifest.json")
    if not storage.exists(path):
        return None
    manifest = storage.read_manifest(path, FORMAT)
    manifest["corpus"] = Corpus(**manifest["corpus"])
    manifest["priors"] = Priors(**manifest["priors"])
    manifest["trace"] = [tuple(point) for point in manifest["trace"]]
    return Model(**manifest)


def _account_counts_path(run_id: int, block: int) -> str:
    return model_path(run_id, f"blocks/{block:05}.arrow")
