"""Settings of the crawlers."""

from pydantic import BaseModel


class CrawlSettings(BaseModel):
    pass
