"""Connections to Postgres. Imports psycopg2 only, since every command that answers needs it."""

import select
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple, Self

import psycopg2
import psycopg2.extensions
from psycopg2.extras import NamedTupleCursor
from psycopg2.sql import Composable

from followlens.catalog.address import Address, format_url
from followlens.errors import FollowlensError

Connection = psycopg2.extensions.connection
Cursor = psycopg2.extensions.cursor
Statement = str | Composable
Parameters = Sequence[Any] | Mapping[str, Any] | None

_DEFAULTS = {"connect_timeout": "10", "application_name": "followlens", "keepalives_idle": "60"}


class Rows(NamedTuple):
    """A result to show, which has its column names even when it is empty."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


class DatabaseError(FollowlensError):
    """Postgres refused a statement or a connection."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code  # the SQLSTATE


class Database:
    """Safe to share among threads. Rows are named tuples, and placeholders are psycopg2's."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._idle: list[Connection] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def url(self) -> str:
        """May hold a password."""
        return format_url(self.address)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def connect(self) -> Connection:
        """A plain connection of the caller's own, which the caller closes."""
        parameters: dict[str, Any] = {**_DEFAULTS, **self.address, "client_encoding": "UTF8"}
        try:
            return psycopg2.connect(**parameters)
        except psycopg2.Error as error:
            cause = str(error).strip().partition("\n")[0]
            raise DatabaseError(
                f"Cannot reach the database: {cause}.\n"
                "Check that it is running, and that FOLLOWLENS_DATABASE_URL is right or unset."
            ) from None

    @contextmanager
    def transaction(self) -> Iterator[Cursor]:
        """Commits if the block succeeds."""
        connection = self._take()
        try:
            with explained(), connection.cursor(cursor_factory=NamedTupleCursor) as cursor:
                yield cursor
                connection.commit()
        except BaseException:
            connection.close()
            raise
        self._idle.append(connection)

    @contextmanager
    def session(self) -> Iterator[Cursor]:
        """A connection that commits each statement, and whose locks end with the block."""
        with explained(), closing(self.connect()) as connection:
            connection.autocommit = True
            cursor = connection.cursor(cursor_factory=NamedTupleCursor)
            yield cursor

    def query(self, statement: Statement, parameters: Parameters = None) -> list[Any]:
        with self.transaction() as cursor:
            cursor.execute(statement, parameters)
            return cursor.fetchall()

    def execute(self, statement: Statement, parameters: Parameters = None) -> int:
        """Returns how many rows the statement changed."""
        with self.transaction() as cursor:
            cursor.execute(statement, parameters)
            return cursor.rowcount

    @contextmanager
    def lock(self, name: str, *, wait: bool = False) -> Iterator[None]:
        """Keeps other commands from the activity `name`. Ends with the process, even if killed."""
        key = "hashtextextended('followlens ' || %s, 0)"
        with self.session() as cursor:
            cursor.execute("SET idle_session_timeout = 0; SET statement_timeout = 0")
            cursor.execute(f"SELECT pg_{'' if wait else 'try_'}advisory_lock({key})", [name])
            if cursor.fetchall()[0][0] is False:
                raise FollowlensError(
                    f"Another followlens command is busy with {name} in this database. "
                    "Wait for it to end, or stop it."
                )
            try:
                yield
            finally:
                # Closing frees the lock too, but only after the next command may have asked.
                with suppress(psycopg2.Error):
                    cursor.execute("SELECT pg_advisory_unlock_all()")

    def _take(self) -> Connection:
        with suppress(IndexError):
            while True:
                connection = self._idle.pop()
                # An idle connection has something to read only if the server hung up.
                waiting = select.poll()
                waiting.register(connection, select.POLLIN)
                if not waiting.poll(0):
                    return connection
                connection.close()
        return self.connect()


@contextmanager
def explained() -> Iterator[None]:
    """Turns psycopg2's errors into Postgres's message and hint."""
    try:
        yield
    except psycopg2.Error as error:
        cause = error.diag.message_primary or str(error).strip().partition("\n")[0]
        message = f"{cause.rstrip('.')}. {error.diag.message_hint or ''}".strip()
        raise DatabaseError(message, error.pgcode) from error
