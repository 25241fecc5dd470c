"""Finds the top-level folders (`sql/`, `jobs/`, ...) that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def bundled(folder: str) -> Path:
    """The folder inside an installed wheel, or at the top of a checkout."""
    in_wheel = _PACKAGE / "bundled" / folder
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent.parent / folder
