"""Settings of the search methods."""

from pydantic import BaseModel, Field, field_validator

USUAL_METHODS = ("blend", "flda", "audience", "text", "followers")
TRAINED_METHODS = ("link-lda", "tspr", "twitterrank")  # each needs a second topic model


class SearchSettings(BaseModel):
    methods: str = Field(
        "",
        description="Search methods to train besides the usual ones: `all`, or any of `link-lda`, "
        "`tspr` and `twitterrank`, with commas between.",
    )

    @field_validator("methods", mode="before")
    @classmethod
    def _spelled_out(cls, given: object) -> str:
        text = ",".join(map(str, given)) if isinstance(given, list) else str(given)
        names = set(text.lower().replace(",", " ").split())
        if unknown := names - {"all", *USUAL_METHODS, *TRAINED_METHODS}:
            raise ValueError(
                f"there is no method {min(unknown)}; give all, or {', '.join(TRAINED_METHODS)}"
            )
        return ",".join(name for name in TRAINED_METHODS if names & {name, "all"})
