"""Keeps apart sources whose ids could name two different accounts."""

from urllib.parse import quote, unquote

from followlens.errors import FollowlensError
from followlens.lake.batches import list_batches
from followlens.storage import Storage

# Its ids were made up for the KDD Cup, so no table that names no network can share them.
KDD_NETWORK = "tencent-weibo"
# Their ids are DIDs or addresses, which cannot collide with those of another network.
_GLOBAL = {"bluesky", "mastodon"}
# An empty file for each network ever written spares the writer a look at every batch.
_FOLDER = "lake/networks"


def networks_seen(storage: Storage) -> set[str | None]:
    return {unquote(name.removeprefix("of-")) or None for name in storage.names(_FOLDER)}


def check_network(storage: Storage, network: str | None) -> None:
    if not any(_collide(network, other) for other in networks_seen(storage)):
        return
    for batch in list_batches(storage):
        if _collide(network, batch.network):
            raise FollowlensError(
                f"Ids from {network or 'an unnamed network'} could collide with this home's from "
                f"{batch.network or 'an unnamed network'} ({batch.source}). Use another "
                "FOLLOWLENS_HOME, or the same --network if they belong together."
            )


def claim_network(storage: Storage, network: str | None) -> None:
    if network not in networks_seen(storage):
        with storage.create(f"{_FOLDER}/of-{quote(network or '', safe='')}"):
            pass
    check_network(storage, network)


def _collide(one: str | None, other: str | None) -> bool:
    both = {one, other}
    return len(both - _GLOBAL) == 2 and (None not in both or KDD_NETWORK in both)
