"""What a user can tell the readers about files that do not speak for themselves."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from followlens.errors import FollowlensError


@dataclass(frozen=True)
class ReadOptions:
    # Field -> the file's column, by name or by position from 1. An empty name leaves it out.
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    date_order: str | None = None  # dmy or mdy
    network: str | None = None
    # Whose list a file of bare users is.
    follows_of: str | None = None
    followers_of: str | None = None


class RefusedError(FollowlensError):
    """A file holds records but cannot be read safely. The caller adds the file's name."""


class NoRecordsError(RefusedError):
    """A file is not an input. That is an error if it was named, and a skip inside a folder."""
