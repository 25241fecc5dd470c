"""Plain text from the HTML of a status or a bio."""

from collections.abc import Iterable, Mapping
from html.parser import HTMLParser

_BREAKS = {"p", "br", "li", "blockquote", "pre", "div", "h1", "h2", "h3", "h4", "h5", "h6"}


def plain_text(html: str, mentions: Mapping[str, str] = {}, emoji: Iterable[str] = ()) -> str:
    """`mentions` gives the account id for a link's address; `emoji` lists shortcodes to drop."""
    parser = _Parser(mentions)
    parser.feed(html)
    parser.close()
    text = "".join(parser.pieces)
    for code in emoji:
        text = text.replace(f":{code.strip(':')}:", " ")
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


class _Parser(HTMLParser):
    def __init__(self, mentions: Mapping[str, str]) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._mentions = mentions
        self._skipping: list[str] = []  # the open tags of an element whose text is left out

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if self._skipping:
            if tag == self._skipping[0]:
                self._skipping.append(tag)
        elif tag != "br" and "quote-inline" in (attributes.get("class") or "").split():
            self._skipping.append(tag)
        elif account_id := self._mentions.get(attributes.get("href") or ""):
            # The page shows "@wren", which names a different account on each server.
            self.pieces.append(f"@{account_id}")
            self._skipping.append(tag)
        elif tag in _BREAKS:
            self.pieces.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if self._skipping[-1:] == [tag]:
            self._skipping.pop()
        elif tag in _BREAKS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self.pieces.append(data)
