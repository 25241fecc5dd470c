"""Settings of a training run."""

from pydantic import BaseModel, Field

MAX_TOPICS = 1000


class ModelSettings(BaseModel):
    """Everything besides the corpus that decides a run's result."""

    topics: int | None = Field(
        None, ge=1, le=MAX_TOPICS, description="Unset: 5 to 100, from the corpus's size."
    )
    sweeps: int | None = Field(
        None, ge=1, le=1_000_000, description="Unset: 500, or 100 from a warm start."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="One seed gives one result.")
    alpha: float = Field(0.1, ge=1e-6, le=1e3, description="Prior on an account's topics (theta).")
    beta: float = Field(0.1, ge=1e-6, le=1e3, description="Prior on a topic's words (phi).")
    gamma: float = Field(0.1, ge=1e-6, le=1e3, description="Prior on a topic's followees (sigma).")
    epsilon: float = Field(0.1, ge=1e-6, le=1e3, description="Prior on popularity (pi).")
    rho: float = Field(
        1.0, ge=1e-6, le=1e6, description="Prior on an account's content share (mu)."
    )
    pooling: float = Field(
        4.0,
        ge=0,
        le=1e3,
        description="How firmly each account's content share is tied to the network's while "
        "sampling, which keeps popularity from settling on one community. The paper has 0.",
    )
    sync_every: int = Field(
        1, ge=1, le=1000, description="Sweeps between exchanges of counts among blocks."
    )
    interleave: bool = Field(
        True, description="Draw eight words at a time. Off, with one block, the chain is exact."
    )
    averaged_share: float = Field(
        0.5, ge=0, le=1, description="The share of the last sweeps that estimates average over."
    )


class TrainingSettings(ModelSettings):
    checkpoint_every: int = Field(10, ge=1, description="Sweeps between checkpoints.")
    memory_limit_gb: float | None = Field(
        None, gt=0, description="Memory that training may use. Unset: what the machine has."
    )
