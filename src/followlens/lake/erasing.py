"""Takes erased accounts and posts out of records."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from followlens.lake.rejects import BadRow
from followlens.lake.schema import NO_HANDLE, handle_id

_MENTION = re.compile(
    r"(?:(?<![a-z0-9_])[@＠]|(?:https?://)?\b(?:(?:twitter|x)\.com|bsky\.app/profile)/)"
    r"(\w+(?:[.@:-]\w+)*)(?:/(?:status|post)/\w+)?",
    re.IGNORECASE | re.ASCII,
)
_LINKS = ["repost_of", "reply_to", "quote_of"]


class Eraser:
    """An id that starts with `@` is a handle, and its mentions are taken out of text as well.

    Display names are not unique, so they are only redacted, and never cost a record.
    """

    def __init__(
        self,
        account_ids: Iterable[str],
        post_ids: Iterable[str] = (),
        display_names: Iterable[str] = (),
    ) -> None:
        spelled = (re.findall(r"[^\W_]+", name) for name in display_names)
        self._display_names = "|".join(r"[\W_]*".join(words) for words in spelled if words)
        self.account_ids = {handle_id(a) if a.startswith("@") else a for a in account_ids}
        self.post_ids = set(post_ids)
        self._handles = {a[1:] for a in self.account_ids if a.startswith("@")}
        self._names = self._handles | {a.lower() for a in self.account_ids if not a.isdecimal()}
        self._names.discard("")
        # An edge list may spell a handle without its @.
        bare = {handle for handle in self._handles if not handle.isdecimal()}
        self._accounts = pa.array(self.account_ids | bare, pa.string())
        self._posts = pa.array(self.post_ids, pa.string())

    def __bool__(self) -> bool:
        return bool(self.account_ids or self.post_ids)

    def apply(self, kind: str, table: pa.Table) -> pa.Table:
        """For a table in the kind's schema."""
        if not self:
            return table
        for name in {"account_id", "follower_id", "followee_id"}.intersection(table.column_names):
            table = _without(table, self.is_account(table[name]))
        if kind == "post":
            return self._from_posts(table)
        if kind == "account":
            table = _without(table, self._has_handle(table))
            return _with(table, "bio", self.scrub_each(table["bio"]))
        if kind == "term":
            return _without(table, pc.not_equal(self.scrub_each(table["term"]), table["term"]))
        if kind == "removal":
            return _without(table, self.is_account(_author_in(table["post_id"])))
        return table

    def is_account(self, ids: pa.Array) -> pa.Array:
        found = pc.is_in(ids, self._accounts)
        if self._handles:
            found = pc.or_(found, pc.is_in(pc.utf8_lower(ids), self._accounts))
        return found

    def ids_behind_handles(self, accounts: pa.Table) -> set[str]:
        """The ids that these account records give to erased handles."""
        return set(accounts["account_id"].filter(self._has_handle(accounts)).to_pylist())

    def handles_of_ids(self, accounts: pa.Table) -> set[str]:
        """The `@handles` that these account records give to erased accounts."""
        handles = accounts["handle"].filter(self.is_account(accounts["account_id"])).drop_null()
        return set(map(handle_id, handles.to_pylist())) - {NO_HANDLE}

    def scrub(self, text: str) -> str:
        """The text without mentions of erased accounts or links to them."""
        return _MENTION.sub(self._unless_erased, text)

    def redact(self, text: str) -> str:
        """For text of no known form, such as a file's name: any word that names one goes."""
        if self._display_names:
            whole = f"(?<![a-z])(?:{self._display_names})(?![a-z])"
            text = re.sub(whole, "…", text, flags=re.IGNORECASE)
        # Ids are URIs, addresses or plain words, so words are cut at each of those widths.
        for word in (r"[\w.@:/-]*\w", r"\w[\w.@:-]*\w", r"\w+", r"[^\W_]+"):
            text = re.sub(word, lambda m: "…" if self._is_name(m[0]) else m[0], text)
        return self.scrub(text)

    def screen(self, row: BadRow) -> BadRow:
        text = f"{row.cause} {row.text}"
        if self and self.redact(text) != text:
            return BadRow(row.line, "withheld, as it may name an erased account")
        if self.account_ids and "account_id" in row.cause:  # nothing shows whose row it is
            return BadRow(row.line, row.cause)
        return row

    def _is_name(self, word: str) -> bool:
        return word.lower() in self._names or word in self.account_ids or word in self.post_ids

    def _unless_erased(self, mention: re.Match[str]) -> str:
        name = mention[1].lower()
        if name in self._names:
            return ""
        # "@ann-led", but not "@ann.example.org" or "@ann@elsewhere", who are other people.
        word = name.partition("-")[0]
        return mention[1][len(word) :] if word in self._names and "." not in name else mention[0]

    def _has_handle(self, accounts: pa.Table) -> pa.Array:
        return pc.is_in(pc.utf8_lower(accounts["handle"]), pa.array(self._handles, pa.string()))

    def _is_post(self, ids: pa.Array) -> pa.Array:
        return pc.or_(pc.is_in(ids, self._posts), self.is_account(_author_in(ids)))

    def _from_posts(self, posts: pa.Table) -> pa.Table:
        """A repost carries the original's text, so it goes too. A reply only loses its link."""
        by_erased = self.is_account(posts["target_account_id"])
        repost = pc.and_(posts["repost_of"].is_valid(), by_erased)
        gone = pc.or_(self._is_post(posts["post_id"]), self._is_post(posts["repost_of"]))
        posts = _without(posts, pc.or_(gone, repost))
        by_erased = self.is_account(posts["target_account_id"])
        for name in [*_LINKS, "target_account_id"]:
            unlink = pc.or_(by_erased, self._is_post(posts[name]))
            posts = _with(posts, name, pc.if_else(unlink, None, posts[name]))
        mentions = posts["mentions"].combine_chunks()
        flat = mentions.flatten()
        if erased := set(flat.filter(self.is_account(flat)).to_pylist()):
            kept = [ids and [a for a in ids if a not in erased] for ids in mentions.to_pylist()]
            posts = _with(posts, "mentions", pa.array(kept, mentions.type))
        return _with(posts, "text", self.scrub_each(posts["text"]))

    def scrub_each(self, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        if not self._names or not len(texts):
            return texts
        import polars as pl

        series = pl.Series(texts)
        rows = series.str.contains_any(list(self._names), ascii_case_insensitive=True).arg_true()
        if rows.is_empty():
            return texts
        scrubbed = series.scatter(rows, [self.scrub(text) for text in series[rows]])
        return pa.chunked_array([scrubbed.to_arrow().cast(pa.string())])


def _author_in(post_ids: pa.Array) -> pa.Array:
    """Bluesky's post ids hold their author's."""
    return pc.struct_field(pc.extract_regex(post_ids, "^at://(?P<author>[^/]+)"), "author")


def _without(table: pa.Table, rows: pa.Array) -> pa.Table:
    rows = pc.fill_null(rows, False)
    return table.filter(pc.invert(rows)) if pc.any(rows).as_py() else table


def _with(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)
