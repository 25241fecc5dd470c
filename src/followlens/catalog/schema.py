"""Brings a database up to date with `sql/`: tables by Alembic, views and functions by file."""

import hashlib
from pathlib import Path

import psycopg2.errors
from psycopg2 import sql

from followlens.catalog.database import Cursor, Database, explained
from followlens.errors import FollowlensError
from followlens.resources import bundled

# A folder of `sql/` is a schema, and a file in it defines the view or function of that name.
_SCHEMAS = ["published", "methods", "analytics"]
_OLDEST_SERVER = 140000


def migrate(database: Database, folder: Path | None = None) -> None:
    """Costs two small queries if nothing has changed. Otherwise all or nothing is applied."""
    folder = folder or bundled("sql")
    digest = _digest(folder)
    with database.transaction() as cursor:
        if _applied(cursor)[0] == digest:
            return
        _check_server(cursor)
    with database.lock("migrating", wait=True), explained():
        _upgrade(database, folder, digest)


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted([*folder.glob("migrations/versions/*.py"), *_definitions(folder)]):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def _definitions(folder: Path) -> list[Path]:
    """Functions come first, since a view needs those that it calls."""
    paths = [path for name in _SCHEMAS for path in sorted((folder / name).glob("*.sql"))]
    return sorted(paths, key=lambda path: b"CREATE OR REPLACE VIEW" in path.read_bytes())


def _applied(cursor: Cursor) -> tuple[str | None, list[str]]:
    cursor.execute("SELECT to_regclass('catalog.definitions')")
    if cursor.fetchall()[0][0]:
        cursor.execute("SELECT digest, names FROM catalog.definitions")
        for digest, names in cursor:
            return digest, names
    return None, []


def _check_server(cursor: Cursor) -> None:
    encoding = cursor.connection.info.parameter_status("server_encoding")
    if cursor.connection.server_version < _OLDEST_SERVER or encoding != "UTF8":
        raise FollowlensError(
            "followlens needs Postgres 14 or later, and a database created with ENCODING 'UTF8'."
        )


def _upgrade(database: Database, folder: Path, digest: str) -> None:
    import sqlalchemy
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    engine = sqlalchemy.create_engine(
        "postgresql+psycopg2://", creator=database.connect, poolclass=sqlalchemy.NullPool
    )
    with engine.begin() as connection:
        cursor: Cursor = connection.connection.cursor()  # type: ignore[assignment]
        applied, names = _applied(cursor)
        if applied == digest:
            return
        cursor.execute("SET LOCAL lock_timeout = '60s'; SET LOCAL check_function_bodies = off")
        cursor.execute("CREATE SCHEMA IF NOT EXISTS catalog")
        _drop_definitions(cursor, names)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(folder / "migrations").replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise FollowlensError(
                f"The database was set up by a newer followlens ({error}). Upgrade this one."
            ) from None
        except sqlalchemy.exc.DBAPIError as error:
            raise error.orig or error from None
        paths = _definitions(folder)
        for path in paths:
            cursor.execute(path.read_text(encoding="utf-8"))
        cursor.execute(
            "DELETE FROM catalog.definitions; INSERT INTO catalog.definitions VALUES (%s, %s)",
            [digest, [f"{path.parent.name}.{path.stem}" for path in paths]],
        )


def _drop_definitions(cursor: Cursor, names: list[str]) -> None:
    """Drops ours, last first, but for those that users have built on: these are replaced."""
    for name in reversed(names):
        identifier = sql.Identifier(*name.split("."))
        cursor.execute("SELECT to_regclass(%s)", [identifier.as_string(cursor)])
        kind = sql.SQL("VIEW" if cursor.fetchall()[0][0] else "FUNCTION")
        try:
            cursor.execute(sql.SQL("SAVEPOINT old; DROP {} IF EXISTS {}").format(kind, identifier))
        except psycopg2.errors.DependentObjectsStillExist:
            cursor.execute("ROLLBACK TO old")
