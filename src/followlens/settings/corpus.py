"""Settings that shape the corpus."""

from pydantic import BaseModel, Field


class CorpusSettings(BaseModel):
    window_days: int | None = Field(
        None,
        ge=1,
        le=36_500,
        description="Use only the posts of this many days before today (UTC), and those with no "
        "time. Unset: all posts.",
    )
    stop_words: list[str] = Field([], description="Words to leave out, besides the built-in ones.")
    keep_words: list[str] = Field([], description="Built-in stop words to keep as terms.")
    mention_terms: bool = Field(True, description="Whether an `@handle` in a post is a term.")
    min_term_posts: int | None = Field(
        None,
        ge=1,
        description="Posts that a term must be in. Unset: 1 to 50, from the corpus's size.",
    )
    min_term_accounts: int | None = Field(
        None,
        ge=1,
        description="Accounts that must use a term. Unset: 1 to 5, from the corpus's size.",
    )
    max_terms: int = Field(
        200_000,
        ge=1,
        le=10_000_000,
        description="The largest vocabulary. The terms that most accounts use are kept.",
    )
    blocks: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="Blocks to split the accounts into, which bounds the cores that training "
        "can use. Unset: from the corpus's size.",
    )
