"""Walks a paged list. Only a missing cursor means the end: short and empty pages do not."""

from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

T = TypeVar("T")
Ending = Literal["end", "limit", "stuck"]

_MAX_EMPTY_PAGES = 50  # in a row


async def read_pages(
    fetch: Callable[[str | None], Awaitable[tuple[list[T], str | None]]], limit: int
) -> tuple[list[T], Ending]:
    """At most `limit` items, and why there are no more. `fetch` maps a cursor to a page."""
    items: list[T] = []
    cursors: set[str] = set()
    cursor = None
    empty = 0
    while len(items) < limit:
        page, cursor = await fetch(cursor)
        items += page
        empty = 0 if page else empty + 1
        if not cursor:
            return items[:limit], "end" if len(items) <= limit else "limit"
        if cursor in cursors or empty == _MAX_EMPTY_PAGES:
            return items[:limit], "stuck"
        cursors.add(cursor)
    return items[:limit], "limit"


def list_state(length: int, ending: Ending, claimed: int | None) -> str:
    """Whether a follow list is whole enough to prove unfollows.

    Profiles count follows of accounts that are gone, so some shortfall is normal. Lists also end
    early without saying so, and one that lacks most of its entries must not remove them.
    """
    missing = (claimed or 0) - length
    return "complete" if ending == "end" and missing <= max(length, 20) else "partial"
