import os
import shutil
import signal
import socket
import subprocess
import time

import psutil
import psycopg2
import pytest

from followlens.errors import FollowlensError
from followlens.local.postgres import PrivatePostgres, open_database
from followlens.local.postgres_programs import find_programs
from followlens.settings import load_settings
from tests.support.command import command_line, environment, followlens


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """An awkward path under a closed folder, set up by two commands at once."""
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    home = closed / ("a long, 'odd' $name é " + "x" * 120)
    start = command_line("db", "start")
    commands = [
        subprocess.Popen(start, env=environment(home), stderr=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    try:
        for command in commands:
            assert "is running on a private socket" in command.communicate()[1]
        yield home
    finally:
        PrivatePostgres(load_settings(home=home)).stop()


def server(home):
    return psutil.Process(int((home / "postgres/data/postmaster.pid").read_text().split()[0]))


def ask(home, statement):
    with open_database(load_settings(home=home)) as database:
        return database.query(statement)[0][0]


def test_the_server_is_private(home):
    assert ask(home, "SHOW listen_addresses") == ""
    assert server(home).uids().real != 0
    for folder in home.parent, home, home / "postgres", home / "postgres/sockets":
        assert folder.stat().st_mode & 0o777 == 0o700


def test_data_survives_a_crash(home):
    ask(home, "CREATE TABLE kept AS SELECT 7 AS n; SELECT 1")
    crashed = server(home)
    crashed.send_signal(signal.SIGKILL)
    while crashed.is_running() and crashed.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.01)
    assert ask(home, "SELECT n FROM kept") == 7


def test_after_a_reboot_the_recorded_pid_may_be_another_process(home):
    pid_file = home / "postgres/data/postmaster.pid"
    lines = pid_file.read_text().splitlines()
    PrivatePostgres(load_settings(home=home)).stop()
    pid_file.write_text("\n".join([str(os.getpid()), *lines[1:]]))
    assert ask(home, "SELECT 1") == 1


def test_a_deleted_socket_comes_back(home):
    for path in (home / "postgres/sockets").iterdir():
        path.unlink()
    assert ask(home, "SELECT 1") == 1


def test_a_copied_home_leaves_the_original_server_alone(home, tmp_path):
    (tmp_path / "postgres/data").mkdir(parents=True)
    shutil.copy(home / "postgres/data/postmaster.pid", tmp_path / "postgres/data")
    assert not PrivatePostgres(load_settings(home=tmp_path)).stop()
    assert server(home).is_running()


def test_a_port_admits_analysts_by_password_and_nobody_else(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = followlens(home, "db", "start", database_port=port, check=False)
        assert "Address already in use" in refused.stderr
    followlens(home, "db", "start", database_port=port)
    url = followlens(home, "db", "grant", "ada").stdout.strip()
    assert f"@127.0.0.1:{port}/" in url
    psycopg2.connect(url).close()
    for wrong in {"password": "wrong"}, {"user": "followlens"}, {"dbname": "postgres"}:
        with pytest.raises(psycopg2.OperationalError):
            psycopg2.connect(url, **wrong)
    followlens(home, "db", "revoke", "ada")
    with pytest.raises(psycopg2.OperationalError):
        psycopg2.connect(url)
    assert "has stopped" in followlens(home, "db", "stop").stderr


def test_data_keeps_to_its_major_version(settings, tmp_path):
    folder = find_programs(settings, None)
    with pytest.raises(FollowlensError, match="no Postgres 9 in"):
        find_programs(load_settings(postgres_bin=folder), 9)
    with pytest.raises(FollowlensError, match="no Postgres 14 or later"):
        find_programs(load_settings(postgres_bin=tmp_path), None)
