"""Plain text from the HTML of a status or a bio.

Servers sanitise it, so splitting at tags is enough. Python's own parser takes quadratic time on
some malformed input, and raises on other.
"""

import re
from collections.abc import Iterable, Mapping
from html import unescape

_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)([^<>]*+)>")
_HREF = re.compile(r"""\shref=["']([^"']*)""")
_SHORTCODE = re.compile(r":(\w++):")
_BREAKS = {"p", "br", "li", "blockquote", "pre", "div", "h1", "h2", "h3", "h4", "h5", "h6"}


def plain_text(html: str, mentions: Mapping[str, str] = {}, emoji: Iterable[str] = ()) -> str:
    """`mentions` gives the account id for a link's address; `emoji` lists shortcodes to drop."""
    parts = _TAG.split(html)
    pieces = [parts[0]]
    skipped, depth = "", 0  # the element whose text is left out, and how many such are open
    for start in range(1, len(parts), 4):
        closes, tag, attributes, after = parts[start : start + 4]
        if depth:
            depth += (tag == skipped) * (-1 if closes else 1)
        elif "quote-inline" in attributes and tag in ("p", "span"):
            skipped, depth = tag, 1
        elif (href := _HREF.search(attributes)) and href[1] in mentions:
            # The page shows "@wren", which names a different account on each server.
            pieces.append(f"@{mentions[href[1]]}")
            skipped, depth = tag, 1
        elif tag.lower() in _BREAKS:
            pieces.append("\n")
        if not depth:
            pieces.append(after)
    text = "".join(map(unescape, pieces))
    if codes := {code.strip(":") for code in emoji}:
        text = _SHORTCODE.sub(lambda match: " " if match[1] in codes else match[0], text)
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
