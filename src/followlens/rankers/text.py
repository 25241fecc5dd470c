"""`text`: for each term, the accounts whose own posts are most about it."""

import numpy as np

from followlens.models.block import Ints
from followlens.models.estimates import Floats
from followlens.rankers.best import Best, Entries
from followlens.rankers.usage import Job, Pairs

MOST_ACCOUNTS = 200  # of a term
# At these, a match counts half. Without them, a few words from an unknown account would win.
_ENOUGH_WORDS = 3000
_ENOUGH_FOLLOWERS = 50


class TextLists:
    """A weight is the term's part of a tf-idf cosine, times the trust in the account."""

    def __init__(self, job: Job, terms: range) -> None:
        accounts, known = job.get("accounts"), job.get("terms")
        words, followers = accounts["token_count"] + 1, accounts["followers"] + 1
        trust = words / (words + _ENOUGH_WORDS) * followers / (followers + _ENOUGH_FOLLOWERS)
        self._scale: Floats = (trust / np.maximum(accounts["length"], 1e-9)).astype(np.float32)
        self._rarity = known["rarity"][terms.start : terms.stop]
        self._best = Best(np.minimum(known["users"][terms.start : terms.stop], MOST_ACCOUNTS))

    def add(self, pairs: Pairs) -> None:
        values = np.sqrt(pairs.counts) * self._scale[pairs.accounts]
        self._best.offer(pairs.terms, pairs.accounts, values)

    def finish(self) -> tuple[Entries, Ints]:
        """With each account's uses of the term."""
        kept = self._best.entries()
        uses = np.rint((kept.values / self._scale[kept.ids]) ** 2)
        return kept._replace(values=kept.values * self._rarity[kept.groups]), uses
