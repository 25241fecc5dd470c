"""A trained model as stored: `models/<run id>/`, complete without its corpus.

It holds counts averaged over the last sweeps. `models.estimates.smooth` turns them into
parameters, with K topics, V terms and M accounts:

    theta = smooth(account topics, their row sums,    alpha,   K)
    mu    = content_share(topical links, the account's links, priors)
    phi   = smooth(words,          their column sums, beta,    V)
    sigma = smooth(followees,      their column sums, gamma,   M)
    pi    = smooth(popularity,     its sum,           epsilon, M)
"""

from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from followlens.blocks.arrays import read_arrays, write_arrays
from followlens.blocks.corpus import Corpus, accounts_path, vocabulary_path
from followlens.models.block import Ints
from followlens.models.estimates import Floats
from followlens.models.priors import Priors
from followlens.storage import Storage

FORMAT = 1
MODELS = "models"

# Link-LDA is FLDA with every link topical, and LDA is FLDA with no links.
Kind = Literal["flda", "link-lda", "lda"]
# A model's folder: a run's id for its FLDA model, and a folder inside that for another kind.
Key = int | str


def key_of(run_id: int, kind: Kind) -> Key:
    return run_id if kind == "flda" else f"{run_id}/{kind}"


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
    kind: Kind = "flda"

    @property
    def key(self) -> Key:
        return key_of(self.run_id, self.kind)

    @property
    def log_likelihood(self) -> float:
        return self.trace[-1][1]


def model_path(key: Key, name: str) -> str:
    return f"{MODELS}/{key}/{name}"


def copy_names(storage: Storage, corpus: Corpus, key: Key) -> None:
    """Gives the model its own copy of the tables that say who and what the numbers stand for."""
    storage.copy(accounts_path(corpus.corpus_id), model_path(key, "accounts.parquet"))
    storage.copy(vocabulary_path(corpus.corpus_id), model_path(key, "vocabulary.parquet"))


def write_topic_counts(storage: Storage, key: Key, counts: TopicCounts) -> None:
    write_arrays(storage, model_path(key, "topics.arrow"), counts._asdict())


def read_topic_counts(storage: Storage, key: Key) -> TopicCounts:
    return TopicCounts(**read_arrays(storage, model_path(key, "topics.arrow")))


def write_account_counts(storage: Storage, key: Key, block: int, counts: AccountCounts) -> None:
    write_arrays(storage, _account_counts_path(key, block), counts._asdict())


def read_account_counts(storage: Storage, key: Key, block: int) -> AccountCounts:
    return AccountCounts(**read_arrays(storage, _account_counts_path(key, block)))


def commit_model(storage: Storage, model: Model) -> None:
    manifest = asdict(model) | {"priors": model.priors._asdict()}
    storage.write_manifest(model_path(model.key, "manifest.json"), FORMAT, manifest)


def find_model(storage: Storage, key: Key) -> Model | None:
    path = model_path(key, "manifest.json")
    if not storage.exists(path):
        return None
    manifest = storage.read_manifest(path, FORMAT)
    manifest["corpus"] = Corpus(**manifest["corpus"])
    manifest["priors"] = Priors(**manifest["priors"])
    manifest["trace"] = [tuple(point) for point in manifest["trace"]]
    return Model(**manifest)


def _account_counts_path(key: Key, block: int) -> str:
    return model_path(key, f"blocks/{block:05}.arrow")
