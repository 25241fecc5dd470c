"""Publishes models to Postgres, and asks the schema `analytics` for answers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from followlens.warehouse.publishing import (
        drop_old_runs,
        load_run,
        model_figures,
        publish,
        rollback,
    )

__all__ = ["drop_old_runs", "load_run", "model_figures", "publish", "rollback"]


def __getattr__(name: str) -> Any:
    """Publishing needs NumPy and Arrow, which a search should not wait for."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.publishing"), name)
