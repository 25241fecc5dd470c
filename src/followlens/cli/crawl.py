"""`followlens crawl`."""

from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from followlens.sources.crawl.summary import CrawlSummary

_ENDINGS = {
    "done": "Every account within the depth was tried.",
    "accounts": "The account budget ran out; the next crawl goes on from here.",
    "time": "The time budget ran out; the next crawl goes on from here.",
}


@click.command()
@click.argument("network", type=click.Choice(["bluesky", "mastodon"]))
@click.argument("more_seeds", nargs=-1, metavar="[HANDLE]...")
@click.option("--seed", "seeds", multiple=True, metavar="HANDLE", help="An account to start from.")
@click.option("--depth", type=int, help="Links to walk from a seed.  [default: 2]")
@click.option("--accounts", type=int, help="Accounts to fetch.  [default: 10000]")
@click.option("--posts", type=int, help="Newest posts per account.  [default: 200]")
@click.option("--followers", type=int, help="Followers to sample per seed.  [default: 1000]")
@click.option("--minutes", type=float, help="Stop after this long.  [default: 180]")
@click.option("--list-seeds", is_flag=True, help="Print the seeds, and do not crawl.")
@click.option(
    "--drop-seed", "dropped", multiple=True, metavar="HANDLE", help="Stop starting from this seed."
)
def crawl(
    network: str,
    more_seeds: tuple[str, ...],
    seeds: tuple[str, ...],
    list_seeds: bool,
    dropped: tuple[str, ...],
    **budgets: Any,
) -> None:
    """Crawl a live network into the lake, breadth-first from seed accounts.

    Seeds are kept, so later crawls need none: they fetch what is new and notice unfollows. An
    interrupted crawl resumes when it is run again.

    \b
    followlens crawl bluesky --seed wren.bsky.social kiln.bsky.social
    followlens crawl mastodon --seed wren@mastodon.social --accounts 500
    """
    from followlens.pipeline import crawl as stage
    from followlens.settings import load_settings

    settings = load_settings(**{f"crawl_{name}": value for name, value in budgets.items()})
    seeds += more_seeds
    if list_seeds and seeds:
        raise click.UsageError("--list-seeds does not crawl, so it takes no seeds.")
    if dropped:
        stage.drop_seeds(settings, network, dropped)
    if list_seeds or (dropped and not seeds):
        for seed in stage.list_seeds(settings, network):
            click.echo(seed)
    else:
        click.echo("\n".join(_describe(stage.crawl(settings, network, seeds))))


def _describe(summary: "CrawlSummary") -> list[str]:
    lines = [
        f"Crawled {summary.visited:,} {summary.network} accounts in {summary.seconds:,.0f} s: "
        f"{summary.posts:,} posts, {summary.follows:,} follows, {summary.profiles:,} profiles."
    ]
    changes = {
        "hidden accounts (deleted, suspended or opted out)": summary.hidden,
        "restored accounts": summary.restored,
        "removed posts": summary.removed_posts,
    }
    failures = {f"({cause})": count for cause, count in summary.failures.items()}
    parts = {"Follow lists": summary.follow_lists, "Changes": changes, "Failed": failures}
    for title, counts in parts.items():
        if listed := [f"{count:,} {name}" for name, count in sorted(counts.items()) if count]:
            lines.append(f"{title}: {', '.join(listed)}.")
    if summary.servers_down:
        lines.append(f"Servers given up on: {len(summary.servers_down):,}.")
    lines += [f"Skipped the seed {name}: {why}." for name, why in summary.skipped_seeds.items()]
    return [*lines, _ENDINGS[summary.stopped_by]]


COMMANDS: list[click.Command] = [crawl]
