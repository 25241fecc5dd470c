"""Failures that cost a crawl one account, never the whole crawl."""


class FetchError(Exception):
    """The message is a short cause in our own words, so it is safe to log and to count by."""


class ServerDown(FetchError):
    """The server will not be asked again in this crawl."""


class NoAnswer(FetchError):
    """Every retry timed out, or met a broken connection, a server error or a rate limit."""
