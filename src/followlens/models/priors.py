"""FLDA's five Dirichlet priors."""

from typing import NamedTuple


class Priors(NamedTuple):
    alpha: float  # on theta: an account's topics
    beta: float  # on phi: a topic's words
    gamma: float  # on sigma: a topic's followees
    epsilon: float  # on pi: followees regardless of topic
    rho0: float  # on mu: an account's links that are not topical. 0 makes the model Link-LDA
    rho1: float  # on mu: its topical links

    @property
    def rho(self) -> tuple[float, float]:
        return self.rho0, self.rho1
