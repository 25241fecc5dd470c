"""Turns pages into HTML. Every value is escaped, and loses its control characters."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import jinja2
from markupsafe import Markup

from followlens.warehouse.cells import printable
from followlens.web.pages import Page, display_name

# The address of a page, given its name and parameters, or None if it cannot be reached.
Link = Callable[..., str | None]

# No script runs, and nothing is fetched.
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "base-uri 'none'"
)


def render_page(page: Page, link: Link, *, is_served: bool) -> Markup:
    content = page.content | {"title": page.title, "link": link, "is_served": is_served}
    return Markup(_templates.get_template(f"{page.name}.html").render(content))


def render_frame(name: str, **content: Any) -> str:
    return _templates.get_template(f"{name}.html").render(content, policy=POLICY)


def _number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if abs(value) >= 10 else f"{round(value, 1):g}"


def _percent(value: float | None) -> str:
    if value is None:
        return "–"
    if 0 < value < 0.001:
        return "<0.1%"
    return f"{value:.0%}" if value >= 0.0995 else f"{value:.1%}"


def _day(value: datetime | None) -> str:
    return f"{value.astimezone(UTC):%d %b %Y}".lstrip("0") if value else "–"


def _moment(value: datetime | None) -> str:
    return f"{_day(value)}, {value.astimezone(UTC):%H:%M} UTC" if value else "–"


def _web_address(value: str | None) -> str | None:
    """A source can put anything in a profile's address, such as a script."""
    return value if value and re.fullmatch(r"https?://\S+", value, re.IGNORECASE) else None


def _finish(value: Any) -> Any:
    return printable(value) if type(value) is str else value


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    finalize=_finish,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "number": _number,
    "percent": _percent,
    "day": _day,
    "moment": _moment,
    "web_address": _web_address,
    "display_name": display_name,
}
