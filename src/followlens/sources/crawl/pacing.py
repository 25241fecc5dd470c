"""Spaces out the requests to one server, by our own rate and by what its replies ask for."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

import httpx

LONGEST_PAUSE = 3_600.0


class Pace:
    def __init__(self, per_second: float, connections: int) -> None:
        self._gap = 1 / per_second
        self._connections = connections
        self._next = 0.0
        self._turn = asyncio.Lock()

    async def wait(self) -> None:
        async with self._turn:
            while (delay := self._next - time.monotonic()) > 0:  # a pause can come meanwhile
                await asyncio.sleep(delay)
            self._next = time.monotonic() + self._gap

    def observe(self, status: int, headers: httpx.Headers, backoff: float) -> float:
        """Pauses if the reply calls for it, and says for how long."""
        pause = _seconds_until(headers.get("retry-after"), headers) if status >= 429 else None
        for prefix in ("ratelimit-", "x-ratelimit-"):
            left = headers.get(prefix + "remaining", "")
            # Requests that are already on their way will use the last few.
            spent = left.isdecimal() and float(left) < self._connections
            if pause is None and (spent or status == 429):
                pause = _seconds_until(headers.get(prefix + "reset"), headers)
        pause = min(max(pause or 0, backoff if status == 429 else 0), LONGEST_PAUSE)
        self._next = max(self._next, time.monotonic() + pause)
        return pause


def _seconds_until(value: str | None, headers: httpx.Headers) -> float | None:
    """From seconds to wait, epoch seconds, an ISO time or an HTTP date; by the server's clock."""
    if value is None:
        return None
    if value.isdecimal() and float(value) < 1e9:
        return float(value)
    moment = float(value) if value.isdecimal() else _timestamp(value)
    now = _timestamp(headers.get("date", "")) or time.time()
    return None if moment is None else moment - now


def _timestamp(text: str) -> float | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return parse(text).timestamp()
    return None
