"""Gives posts their topics under a trained model, as if each were a new account."""

import numpy as np
from numba import njit

from followlens.models.block import Ints
from followlens.models.estimates import Floats

_STEPS = 8


@njit(cache=True, nogil=True, error_model="numpy")
def fold_in(offsets: Ints, terms: Ints, phi: Floats, alpha: float) -> tuple[Ints, Floats]:
    """Each post's two main topics, and their shares of its words, by a fixed number of EM steps.

    Post p has the terms `terms[offsets[p] : offsets[p + 1]]`, and `phi` is (terms, topics).
    Where a post has no such topic, as with no terms, the topic is -1 and the share 0.
    """
    posts, k = len(offsets) - 1, phi.shape[1]
    topics, shares = np.full((posts, 2), -1, np.int32), np.zeros((posts, 2), np.float32)
    theta, counts = np.empty(k), np.empty(k)
    for post in range(posts):
        words = terms[offsets[post] : offsets[post + 1]]
        counts[:] = 0
        for _ in range(_STEPS):
            for t in range(k):
                theta[t], counts[t] = counts[t] + alpha, 0
            for word in words:
                total = 0.0
                for t in range(k):
                    total += theta[t] * phi[word, t]
                scale = 1 / total
                for t in range(k):
                    counts[t] += theta[t] * phi[word, t] * scale
        for place in range(2):
            best = counts.argmax()
            if counts[best] > 0:
                topics[post, place], shares[post, place] = best, counts[best] / len(words)
                counts[best] = 0
    return topics, shares
