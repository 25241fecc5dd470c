"""Database URLs, read and written without letting a password into a message."""

import re
from collections.abc import Mapping
from urllib.parse import quote, urlencode

import psycopg2
from psycopg2.extensions import parse_dsn

from followlens.errors import FollowlensError

Address = Mapping[str, str]  # libpq's connection parameters


def parse_url(url: str) -> Address:
    """Takes SQLAlchemy's spelling, `postgresql+driver://`, too."""
    url, is_url = re.subn(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url.strip())
    try:
        address = parse_dsn(url) if is_url else None
    except (psycopg2.Error, ValueError):
        address = None
    if address is None or _has_spilled_password(address):
        raise FollowlensError(
            "The database URL is not valid. Write it as postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with @ in a password as %40, / as %2F and % as %25."
        )
    return address


def format_url(address: Address) -> str:
    options = dict(address)
    login = quote(options.pop("user", ""), safe="")
    if "password" in options:
        login += ":" + quote(options.pop("password"), safe="")
    name = quote(options.pop("dbname", ""), safe="")
    server = ""
    # Sockets, IPv6 addresses and lists of hosts go among the options.
    if re.fullmatch(r"[\w.-]+", options.get("host", "")):
        server = options.pop("host") + (f":{options.pop('port')}" if "port" in options else "")
    query = urlencode(options, safe="/", quote_via=quote)
    return f"postgresql://{login}@{server}/{name}?{query}".removesuffix("?")


def _has_spilled_password(address: Address) -> bool:
    """An unescaped @ or / moves part of a password to where libpq's errors would quote it."""
    host = address.get("host", "")
    return (
        ("@" in host and not host.startswith("/"))
        or "@" in address.get("dbname", "")
        or not re.fullmatch(r"[\d,]*", address.get("port", ""))
    )
