"""A post's text with its facets applied. Facet offsets count UTF-8 bytes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct, convert


class _Span(Struct, rename="camel"):
    byte_start: int
    byte_end: int


class _Feature(Struct):
    did: str | None = None
    uri: str | None = None
    tag: str | None = None


class _Facet(Struct):
    index: _Span
    features: list[_Feature]


def read_text(record: dict[str, Any]) -> tuple[str, list[str]]:
    """The text, with links in full and every hashtag in it, and the DIDs that it mentions."""
    if not isinstance(record.get("text"), str):
        raise ValueError("the post has no text field")
    raw = record["text"].encode()
    pieces, mentions = [], []
    tags = [tag for tag in _listed(record.get("tags")) if isinstance(tag, str)]
    copied = 0
    for start, end, feature in sorted(_features(record, raw), key=lambda found: found[:2]):
        shown = raw[start:end].decode()
        if feature.did:
            mentions.append(feature.did)
        if feature.tag and shown.casefold() not in (
            sign + feature.tag.casefold() for sign in ("#", "＃", "")
        ):
            tags.append(feature.tag)
        # Clients shorten an address to "example.org/a-lo...". Words that carry a link stay.
        if feature.uri and start >= copied and "." in shown[:-1] and " " not in shown:
            pieces += [raw[copied:start].decode(), feature.uri]
            copied = end
    text = "".join(pieces) + raw[copied:].decode()
    return " ".join([text, *(f"#{tag}" for tag in dict.fromkeys(tags))]), mentions


def _features(record: dict[str, Any], raw: bytes) -> Iterator[tuple[int, int, _Feature]]:
    """Without facets that are malformed, overrun the text or cut a character."""
    for value in _listed(record.get("facets")):
        with suppress(ValueError):
            facet = convert(value, _Facet)
            start, end = facet.index.byte_start, facet.index.byte_end
            if 0 <= start < end <= len(raw) and raw[start:end].decode():
                yield from ((start, end, feature) for feature in facet.features)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
