"""FLDA's five symmetric Dirichlet priors."""

from typing import NamedTuple


class Priors(NamedTuple):
    alpha: float  # on theta: an account's topics
    beta: float  # on phi: a topic's words
    gamma: float  # on sigma: a topic's followees
    epsilon: float  # on pi: followees regardless of topic
    rho: float  # on mu: the share of an account's links that are topical
