"""Reads a manifest that another process may replace or delete at any moment."""

from typing import Any

from followlens.storage import Storage

_ATTEMPTS = 5


def read_if_present(storage: Storage, path: str, version: int) -> dict[str, Any] | None:
    # On S3, Arrow asks for an object's size and then for that many bytes. If the object changes
    # in between, the read fails or is cut short.
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            return storage.read_manifest(path, version)
        except FileNotFoundError:
            break
        except (OSError, ValueError):
            if not attempts_left:
                raise
    return None
