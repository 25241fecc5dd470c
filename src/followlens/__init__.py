"""Who is influential on which topic on a microblog. `followlens.connect()` gives the answers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from followlens.errors import FollowlensError

if TYPE_CHECKING:
    from followlens.api import Client, connect

__all__ = ["Client", "FollowlensError", "connect"]


def __getattr__(name: str) -> Any:
    """The client needs pandas, which a command should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("followlens.api"), name)
