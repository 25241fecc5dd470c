"""What a crawl did."""

from dataclasses import dataclass, field


@dataclass
class CrawlSummary:
    """Counts are of this attempt, not of an earlier one that it resumed."""

    network: str
    visited: int = 0  # accounts whose posts and follows were fetched
    profiles: int = 0
    posts: int = 0
    follows: int = 0
    follow_lists: dict[str, int] = field(default_factory=dict)  # by state
    hidden: int = 0  # accounts newly found deleted, suspended or opted out
    restored: int = 0
    removed_posts: int = 0
    failures: dict[str, int] = field(default_factory=dict)  # accounts and posts, by cause
    servers_down: list[str] = field(default_factory=list)
    skipped_seeds: dict[str, str] = field(default_factory=dict)  # why, for each
    requests: int = 0
    seconds: float = 0
    stopped_by: str = "done"  # or the budget that ran out: accounts, time

    @property
    def failed(self) -> int:
        return sum(self.failures.values())


def count(counts: dict[str, int], key: str, more: int = 1) -> None:
    counts[key] = counts.get(key, 0) + more
