"""Reads a column of times, however it is spelled. A time with no offset is UTC."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from followlens.lake.schema import TIME
from followlens.sources.options import RefusedError

if TYPE_CHECKING:
    import polars as pl

_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
_CLOCKS = [
    " %H:%M:%S%.f%#z",
    " %H:%M:%S%.f",
    " %H:%M",
    "",
    " %H:%M%#z",
    " %I:%M:%S %p",
    " %I:%M %p",
]
_DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%Y年%m月%d日"]
_NAMED_DAYS = ["%d %B %Y", "%B %d %Y", "%d-%b-%Y", "%d-%b-%y", "%a %d %b %Y", "%A %B %d %Y"]
_TWITTER = "%a %b %d %H:%M:%S%#z %Y"
_ORDERS = {"dmy": ["%d/%m/%Y", "%d/%m/%y"], "mdy": ["%m/%d/%Y", "%m/%d/%y"]}
_EITHER_ORDER = r"^(\d\d?)[/-](\d\d?)[/-](\d\d)"
_EXCEL_EPOCH_DAYS = 25_569


class TimeParser:
    """One a file: it remembers whether days or months come first."""

    def __init__(self, order: str | None) -> None:
        self._order = order
        self._worked: list[str] = []

    def parse(self, column: pa.Array) -> pa.Array:
        """Null where a value is no time."""
        if pa.types.is_temporal(column.type):
            return column.cast(TIME, safe=False)
        for iso in (TIME, pa.timestamp("us")):
            with suppress(pa.ArrowInvalid):
                column[:20].cast(iso)  # failing on every row is slow
                return column.cast(iso).cast(TIME)
        return self._parse_spelled(column).to_arrow().cast(TIME)

    def _parse_spelled(self, column: pa.Array) -> "pl.Series":
        import polars as pl

        self._settle_order(column)
        text = pl.Series(column)
        times = _from_numbers(text)
        text = (
            text.str.replace(_EITHER_ORDER, "$1/$2/$3")
            .str.replace(r"(\d)T(\d)", "$1 $2")
            .str.replace_all(r",? at |,?\s+", " ")
            .str.replace(r" ?(Z|UTC|GMT)$", "+0000")
            .str.replace(r"(:\d\d) (?:UTC|GMT)?([+-]\d)", "$1$2")
        )
        days = _ORDERS.get(self._order or "", []) + _DAYS + _NAMED_DAYS
        spellings = [_TWITTER] + [day + clock for day in days for clock in _CLOCKS]
        for spelling in dict.fromkeys(self._worked + spellings):
            left = (times.is_null() & text.is_not_null()).arg_true()
            if left.is_empty():
                break
            parsed = text[left].str.to_datetime(
                spelling, time_unit="us", time_zone="UTC", strict=False
            )
            plausible = parsed.is_between(_EARLIEST, _LATEST).fill_null(False)
            if plausible.any():
                times = times.scatter(left.filter(plausible), parsed.filter(plausible))
                self._worked = list(dict.fromkeys([*self._worked, spelling]))
        return times

    def _settle_order(self, column: pa.Array) -> None:
        if self._order:
            return
        found = column.filter(pc.match_substring_regex(column, _EITHER_ORDER))
        if not len(found):
            return
        parts = pc.extract_regex(found, r"^(?P<first>\d+).(?P<second>\d+)")
        first, second = (parts.field(n).cast(pa.int8()).to_numpy() for n in ("first", "second"))
        day_first, month_first = (first > 12).any(), (second > 12).any()
        if day_first == month_first:
            raise RefusedError(
                f"the date {found[0].as_py()[:30]!r} could have its day or its month first. "
                "Pass --date-order dmy or --date-order mdy."
            )
        self._order = "dmy" if day_first else "mdy"


def _from_numbers(text: "pl.Series") -> "pl.Series":
    """A spreadsheet's day number, YYYYMMDD, or Unix time in any unit: sizes tell them apart."""
    import polars as pl

    number = pl.col("text").str.replace(",", ".").cast(pl.Float64, strict=False)
    micros = pl.when(number.is_between(30_000, 80_000)).then(
        ((number - _EXCEL_EPOCH_DAYS) * 86_400).round() * 1e6
    )
    for per_second in (1, 1e3, 1e6, 1e9):
        in_unit = number.is_between(1e8 * per_second, 7e9 * per_second)
        micros = micros.when(in_unit).then(number * (1e6 / per_second))  # type: ignore[assignment]
    day = pl.col("text").str.extract(r"^((?:19|20)\d{6})$")
    time = pl.coalesce(
        micros.round().cast(pl.Int64).cast(pl.Datetime("us", "UTC")),
        day.str.to_datetime("%Y%m%d", time_unit="us", time_zone="UTC", strict=False),
    )
    return text.to_frame("text").select(time).to_series()
