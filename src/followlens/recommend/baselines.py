"""What TSI-WR is compared with. Each is fitted on one set of examples and scores another."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from followlens.models.estimates import Floats
from followlens.recommend.features import ATTRIBUTES, CLAMPED_TIES, GROUPS, Examples
from followlens.recommend.scorer import Scorer
from followlens.recommend.trees import Trees, thinned

Method = Callable[[Examples, Examples], Floats]
SHIPPED = "tsi-wr"


def _graph(train: Examples, test: Examples, without: str = "") -> Floats:
    kept = [name for name in ATTRIBUTES if name not in GROUPS.get(without, [])]
    return Scorer(kept, has_edges=without != "edges").fit(train).score(test)


def _crf(train: Examples, test: Examples) -> Floats:
    """The log-linear graph, fitted on the known variables alone."""
    return Scorer(has_trees=False).fit(train._replace(variables=_known(train))).score(test)


def _logistic(train: Examples, test: Examples) -> Floats:
    return _linear(LogisticRegression(solver="newton-cholesky"), _known(train), test)


def _svm(train: Examples, test: Examples) -> Floats:
    return _linear(LinearSVC(dual=False), thinned(train.variables)[0], test)


def _linear(model: LogisticRegression | LinearSVC, rows: pl.DataFrame, test: Examples) -> Floats:
    scaler = StandardScaler()
    features = scaler.fit_transform(rows.select(ATTRIBUTES).to_numpy().astype(np.float64))
    model.fit(features, rows["label"].to_numpy(), rows["importance"].to_numpy())
    return model.decision_function(scaler.transform(test.variables.select(ATTRIBUTES).to_numpy()))


def _boosting(train: Examples, test: Examples, columns: Sequence[str] = ATTRIBUTES) -> Floats:
    return Trees(train.variables, columns).log_odds(test.variables)


def _known(examples: Examples) -> pl.DataFrame:
    return examples.variables.filter(pl.col("label") >= 0)


METHODS: dict[str, Method] = {
    SHIPPED: _graph,
    "no-edges": partial(_graph, without="edges"),
    "crf": _crf,
    "logistic": _logistic,
    "svm": _svm,
    "boosting": _boosting,
    # Told, as the graph is, who near the reader has already reposted.
    "boosting-with-ties": partial(_boosting, columns=ATTRIBUTES + CLAMPED_TIES),
    "newest": lambda _, test: -test.variables["age"].to_numpy(),
    "always-yes": lambda _, test: np.ones(len(test.variables)),
}
ABLATIONS: dict[str, Method] = {SHIPPED: _graph} | {
    f"no-{group}": partial(_graph, without=group) for group in ["edges", *GROUPS]
}
