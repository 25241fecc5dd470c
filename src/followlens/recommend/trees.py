"""Boosted trees over a variable's features: the factor that catches what is not log-linear."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from followlens.models.estimates import Floats

_PASSES_A_REPOST = 30


def thinned(rows: pl.DataFrame) -> tuple[pl.DataFrame, float]:
    """The labelled rows with few enough passes to fit quickly, and the share of passes kept."""
    rows = rows.filter(pl.col("label") >= 0)
    is_repost, importance = rows["label"].to_numpy() == 1, rows["importance"].to_numpy()
    importance = importance / importance[is_repost].mean()
    share = min(1.0, _PASSES_A_REPOST * is_repost.sum() / importance[~is_repost].sum())
    importance = np.where(is_repost, importance, importance * share)
    kept = np.random.default_rng(0).random(len(rows)) < importance
    return rows.with_columns(importance=importance.clip(1)).filter(kept), share


class Trees:
    """They keep to one thread: tasks already fill the cores, and OpenMP spins on busy ones."""

    def __init__(self, rows: pl.DataFrame, columns: Sequence[str]) -> None:
        rows, self._share = thinned(rows)
        self._columns = columns
        self._model = HistGradientBoostingClassifier(
            learning_rate=0.08,
            max_iter=100,
            max_leaf_nodes=15,
            min_samples_leaf=40,
            l2_regularization=10,
            max_features=0.5,
            early_stopping=False,
            random_state=0,
        )
        features = rows.select(columns).to_numpy()
        with threadpool_limits(1, "openmp"):
            self._model.fit(features, rows["label"].to_numpy(), rows["importance"].to_numpy())

    def log_odds(self, rows: pl.DataFrame) -> Floats:
        if rows.is_empty():
            return np.zeros(0)
        with threadpool_limits(1, "openmp"):
            features = rows.select(self._columns).to_numpy(order="c")
            return self._model.decision_function(features) + np.log(self._share)
