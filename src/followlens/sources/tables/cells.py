"""Cleans one column at a time, and notes the rows whose cells cannot be trusted."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NULL = pa.scalar(None, pa.string())
_BLANKS = pa.array(["", '""', "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "<NA>"])
_BLANKS = pa.concat_arrays([_BLANKS, pa.array(["-", "NULL", "null", "None", r"\N"])])
# 1.5E+18, a float past 2^53, or digits in groups.
_RUINED = r"^(\d+([.,]\d+[eE]\+?|[eE]\+)\d+|\d{16,}[.,]0+|\d{1,3}(,\d{3})+|#[A-Z/0]+[!?])$"
_MAX_ID = 500


class Problems:
    """The first thing wrong with each row."""

    def __init__(self) -> None:
        self.causes: dict[int, str] = {}

    def note(self, mask: pa.Array, cause: str, values: pa.Array | None = None) -> None:
        rows = pc.indices_nonzero(mask)
        shown = [""] * len(rows) if values is None else values.take(rows).to_pylist()
        for row, value in zip(rows.to_pylist(), shown, strict=True):
            self.causes.setdefault(row, cause.format(repr(str(value)[:40])))


def as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        # Whole numbers that the type holds exactly lose their ".0"; larger ones stay marked.
        exact = 2 ** (24 if column.type == pa.float32() else 53)
        column = column.cast(pa.float64())
        whole = pc.and_(pc.less(pc.abs(column), float(exact)), pc.equal(pc.floor(column), column))
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string())
        rest = pc.replace_substring_regex(column.cast(pa.string()), r"^(\d+)$", r"\1e+0")
        return pc.coalesce(digits, rest)
    return column.cast(pa.string())


def words(column: pa.Array) -> pa.Array:
    """Trimmed, and null where empty."""
    column = pc.utf8_trim_whitespace(as_text(column))
    return pc.if_else(pc.equal(column, ""), NULL, column)


def values(column: pa.Array) -> pa.Array:
    """Trimmed, and null where empty or where a tool wrote its own word for that."""
    column = pc.utf8_trim_whitespace(as_text(column))
    return pc.if_else(pc.is_in(column, _BLANKS), NULL, column)


def ids(column: pa.Array, field: str, problems: Problems) -> pa.Array:
    column = as_text(column)
    if not _all_digits(column):
        column = values(column)
    if not _all_digits(column):
        wide = pc.match_substring_regex(column, "^[０-９]+$")
        if pc.any(wide).as_py():
            column = pc.if_else(wide, pc.utf8_normalize(column, "NFKC"), column)
        # Spreadsheets keep a number as text with ="..." or ', and pandas appends .0.
        column = pc.replace_substring_regex(
            column, r"""^(?:="(\d+)"|'(\d+)|(\d{1,15})[.,]0+)$""", r"\1\2\3"
        )
        column = pc.if_else(pc.starts_with(column, "@"), pc.utf8_lower(column), column)
        problems.note(pc.match_substring_regex(column, _RUINED), _ruined(field), column)
        problems.note(
            pc.match_substring_regex(column, r"[\x00-\x1f]"), f"{field} {{}} is no id", column
        )
    lengths = pc.binary_length(column)
    problems.note(pc.greater(lengths, _MAX_ID), f"{field} is over {_MAX_ID} bytes long")
    # Excel keeps 15 digits. A few real ids end in zeros, but not all of them.
    long = pc.greater(lengths, 17)
    sample = pc.unique(column.filter(long)[:200])
    if len(sample) > 2 and pc.all(pc.match_substring_regex(sample, r"^\d{15}0+$")).as_py():
        problems.note(pc.and_(long, pc.ends_with(column, "000")), _ruined(field), column)
    return column


def handles(column: pa.Array) -> pa.Array:
    return words(pc.utf8_ltrim(words(column), "@"))


def handle_ids(column: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise("@", pc.utf8_lower(column), "")


def counts(column: pa.Array, field: str, problems: Problems) -> pa.Array:
    given = digits = values(column)
    if not _all_digits(given):
        digits = pc.utf8_normalize(given, "NFKC")
        grouped = pc.match_substring_regex(digits, r"^\d{1,3}([,.' ]\d{3})+$")
        if field == "count":  # 1.500 may be a weight
            grouped = pc.and_(grouped, pc.invert(pc.match_substring_regex(digits, r"^\d+\.\d+$")))
        digits = pc.if_else(grouped, pc.replace_substring_regex(digits, r"\D", ""), digits)
        digits = pc.replace_substring_regex(digits, r"[.,]0{1,2}$", "")
    good = pc.and_(pc.ascii_is_decimal(digits), pc.less(pc.binary_length(digits), 11))
    problems.note(pc.invert(good), f"{field} {{}} is not a whole number of up to 10 digits", given)
    return pc.if_else(good, digits, NULL).cast(pa.int64())


def is_one_of(column: pa.Array, names: str) -> pa.Array:
    given = pc.utf8_lower(values(column))
    return pc.if_else(given.is_valid(), pc.is_in(given, pa.array(names.split())), None)


def id_lists(column: pa.Array) -> pa.Array:
    """From a real list, or from text such as `1 2`, `1;2` or `['1', '2']`."""
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        if pa.types.is_nested(column.type.value_type):
            return pa.nulls(len(column), pa.list_(pa.string()))
        column = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
    text = values(column)
    text = pc.if_else(pc.match_substring(text, "{"), NULL, text)  # objects, which are no ids
    text = pc.replace_substring_regex(text, r"""[\[\]'",;|\s]+""", " ")
    text = pc.if_else(pc.starts_with(words(text), "@"), pc.utf8_lower(text), text)
    return pc.ascii_split_whitespace(words(text))


def rewrite(column: pa.Array, rows: pa.Array, changed: pa.Array) -> pa.Array:
    """The column with a few rows, in ascending order, replaced."""
    chosen = np.zeros(len(column), bool)
    chosen[rows.to_numpy()] = True
    return pc.replace_with_mask(column, chosen, changed)


def _all_digits(column: pa.Array) -> bool:
    return pc.all(pc.ascii_is_decimal(column), min_count=0).as_py()


def _ruined(field: str) -> str:
    return (
        f"{field} {{}} was turned into a number and may have lost digits, likely by a "
        "spreadsheet; export ids as text"
    )
