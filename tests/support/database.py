"""A pytest plugin: one real Postgres for the session, and a fresh database for each test."""

import itertools
from contextlib import contextmanager

import pytest

from followlens.catalog.database import Database
from followlens.local.postgres import NAME, PrivatePostgres, open_database
from followlens.settings import load_settings

_numbers = itertools.count()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """The server's maintenance database. The migrated one beside it is only ever copied."""
    settings = load_settings(home=tmp_path_factory.mktemp("postgres"))
    try:
        with open_database(settings) as template:
            address = {**template.address, "dbname": "postgres"}
        with Database(address) as server:
            with server.session() as cursor:
                cursor.execute("ALTER SYSTEM SET fsync = off")
                cursor.execute("SELECT pg_reload_conf()")
            yield server
    finally:
        PrivatePostgres(settings).stop()


@contextmanager
def fresh_database(postgres, options=f"TEMPLATE {NAME}"):
    """For fixtures of a wider scope than `database`."""
    name = f"test_{next(_numbers)}"
    with postgres.session() as cursor:
        cursor.execute(f"CREATE DATABASE {name} {options}")
    with Database({**postgres.address, "dbname": name}) as database:
        yield database
    with postgres.session() as cursor:
        cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database(postgres):
    """Migrated and empty. Commands reach it with `database_url=database.url`."""
    with fresh_database(postgres) as database:
        yield database
