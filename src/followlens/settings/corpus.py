"""Settings that shape the corpus."""

from pydantic import BaseModel, Field


class CorpusSettings(BaseModel):
    blocks: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="Blocks to split the accounts into, which bounds the cores that training "
        "can use. Unset: from the corpus's size.",
    )
