"""Settings of the post recommender."""

from pydantic import BaseModel, Field


class RecommendSettings(BaseModel):
    recommend_days: int = Field(
        3, ge=1, le=60, description="Recommend posts of this many days before the newest one."
    )
    recommend_posts: int = Field(20, ge=1, le=1000, description="Posts to keep for each reader.")
    recommend_candidates: int = Field(
        100, ge=1, le=10_000, description="Posts to score for each reader, from each day."
    )
    recommend_readers: list[str] = Field(
        [],
        description="Ids or handles of the accounts to recommend to. "
        "Empty: the recently active accounts.",
    )
    recommend_active_days: int = Field(
        30,
        ge=1,
        le=3650,
        description="An account is recently active if it posted this close to the newest post.",
    )
    recommend_max_readers: int = Field(
        50_000,
        ge=1,
        le=5_000_000,
        description="The most recently active accounts to recommend to, latest first.",
    )
    recommend_training_days: int = Field(
        90, ge=1, le=3650, description="Fit the recommender on posts of this many days."
    )
    recommend_sample: int = Field(
        500_000,
        ge=1000,
        le=20_000_000,
        description="The most (reader, post) pairs to fit the recommender on.",
    )
