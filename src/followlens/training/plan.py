"""A run's plan: its settings made definite for one corpus, and the steps that follow from them."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import xxhash

from followlens.blocks.corpus import Corpus
from followlens.models.priors import Priors
from followlens.models.sampler import Sampler
from followlens.models.vectors import LANES
from followlens.settings.training import ModelSettings
from followlens.training.model import Key, Kind, Model, key_of

COLD_SWEEPS = 500
WARM_SWEEPS = 100
_MEASURE_EVERY = 10
# (samples from which it applies, topics). A topic needs some thousands of samples to take shape.
_TOPIC_LADDER = [(0, 5), (20_000, 10), (100_000, 25), (400_000, 50), (1_500_000, 100)]
_SMALLEST_INTERLEAVED = 10_000  # samples; in fewer, the walkers' uses would be missed


@dataclass(frozen=True)
class Step:
    """From one generation of the states to the next. A generation is named by its sweep."""

    start: int | None  # None draws the first states
    end: int
    average: bool = False
    measure: bool = False
    checkpoint: bool = False


@dataclass(frozen=True)
class Plan:
    run_id: int
    corpus: Corpus
    sampler: Sampler
    sweeps: int
    sync_every: int
    averaged_share: float
    base: Model | None  # the model to start from
    kind: Kind

    @property
    def key(self) -> Key:
        return key_of(self.run_id, self.kind)

    @property
    def fingerprint(self) -> str:
        """Differs if anything differs that bears on the result."""
        facts = asdict(self) | {"base": self.base and self.base.run_id}
        return xxhash.xxh3_64_hexdigest(json.dumps(facts).encode())

    def steps(self, checkpoint_every: int, after: int | None = None) -> Iterator[Step]:
        if after is None:
            yield Step(None, 0)
        for start in range(after or 0, self.sweeps, self.sync_every):
            end = min(start + self.sync_every, self.sweeps)
            last = end == self.sweeps
            yield Step(
                start,
                end,
                average=self._averages(end),
                measure=last or not start or end // _MEASURE_EVERY > start // _MEASURE_EVERY,
                checkpoint=not last and end // checkpoint_every > start // checkpoint_every,
            )

    @property
    def averaged_steps(self) -> int:
        return sum(step.average for step in self.steps(self.sweeps))

    def _averages(self, sweep: int) -> bool:
        return sweep == self.sweeps or sweep > self.sweeps * (1 - self.averaged_share)


def make_plan(
    run_id: int,
    corpus: Corpus,
    settings: ModelSettings,
    base: Model | None = None,
    kind: Kind = "flda",
) -> Plan:
    if kind == "lda":
        corpus = replace(corpus, link_count=0)
    interleave = settings.interleave and corpus.sample_count >= _SMALLEST_INTERLEAVED
    sampler = Sampler(
        corpus.term_count,
        corpus.account_count,
        base.topics if base else settings.topics or usual_topics(corpus.sample_count),
        priors_of(settings, kind),
        settings.seed,
        walkers=LANES if interleave else 1,
        pooling=settings.pooling,
    )
    sweeps = settings.sweeps or (WARM_SWEEPS if base else COLD_SWEEPS)
    return Plan(
        run_id, corpus, sampler, sweeps, settings.sync_every, settings.averaged_share, base, kind
    )


def priors_of(settings: ModelSettings, kind: Kind = "flda") -> Priors:
    rho0 = 0.0 if kind == "link-lda" else settings.rho
    return Priors(
        settings.alpha, settings.beta, settings.gamma, settings.epsilon, rho0, settings.rho
    )


def usual_topics(samples: float) -> int:
    return max(topics for least, topics in _TOPIC_LADDER if samples >= least)
