"""The home's private Postgres, which commands start when they need it and leave running."""

import hashlib
import logging
import os
import pwd
import shutil
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from followlens.catalog.address import Address, parse_url
from followlens.catalog.database import Database, DatabaseError
from followlens.catalog.logins import is_analyst
from followlens.catalog.schema import migrate
from followlens.errors import FollowlensError
from followlens.local.locks import file_lock
from followlens.local.postgres_programs import find_programs
from followlens.settings import Settings

log = logging.getLogger(__name__)

NAME = "followlens"  # of the database and of its owner
_DEFAULT_PORT = 5432  # without TCP, only part of the socket's name
_LONGEST_SOCKET_FOLDER = 85  # bytes: macOS allows 103 for the whole path
_PATIENCE = 600  # seconds; recovery after a crash can be slow

# Only the home's owner can reach the socket. The database's owner has no password, so no TCP.
_ACCESS = f"""\
local all {NAME} trust
local all all scram-sha-256
host all all 127.0.0.1/32 scram-sha-256
"""
_TUNING = """
# A run is loaded in one transaction, which then need not be written twice.
wal_level = minimal
max_wal_senders = 0
shared_buffers = 256MB
work_mem = 32MB
maintenance_work_mem = 256MB
random_page_cost = 1.1
jit = off
timezone = 'UTC'
log_checkpoints = off
# Analysts' queries name people, so they stay out of the log.
log_min_error_statement = panic
include 'followlens.conf'
"""


@contextmanager
def open_database(settings: Settings, *, to_read: bool = False) -> Iterator[Database]:
    """The database that the settings name, running and migrated.

    `to_read` accepts an analyst's login too, which cannot migrate.
    """
    with Database(_address(settings)) as database:
        if not is_analyst(database):
            migrate(database)
        elif not to_read:
            raise FollowlensError(
                "This login can only read. Set FOLLOWLENS_DATABASE_URL to the database owner's."
            )
        yield database


def _address(settings: Settings) -> Address:
    """Starts the private Postgres, unless a URL is set."""
    if settings.database_url:
        return parse_url(settings.database_url.get_secret_value())
    return PrivatePostgres(settings).start()


class PrivatePostgres:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.private_folder("postgres")
        self._data = self._folder / "data"
        self._log = self._folder / "server.log"
        self._user = _server_user()

    def start(self, *, reconfigure: bool = False) -> Address:
        """A running server is left as it is, unless it is to take up a changed port."""
        with file_lock(self._folder / "lock"):
            if reconfigure and self.tcp_port() != self._settings.database_port:
                self._stop()
            if not self._answers():
                self._stop()
                self._launch()
            return self._address()

    def stop(self) -> bool:
        """Returns whether it was running."""
        with file_lock(self._folder / "lock"):
            return self._stop()

    def tcp_port(self) -> int | None:
        """The loopback port that the running server listens on."""
        lines = self._pid_file()
        return int(lines[3]) if len(lines) > 5 and lines[5] else None

    def _address(self) -> Address:
        port = self.tcp_port() or _DEFAULT_PORT
        return {"host": os.fspath(self._sockets()), "port": str(port), "user": NAME, "dbname": NAME}

    def _answers(self) -> bool:
        """Waits for a server that is starting or recovering."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                Database(self._address()).connect().close()
                return True
            except DatabaseError:
                if not self._process():
                    return False
                if "".join(self._pid_file()[7:8]).strip() == "ready":
                    if not any(self._sockets().glob(".s.PGSQL.*[0-9]")):
                        return False
                    deadline = min(deadline, time.monotonic() + 30)  # it is full, or resetting
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _launch(self) -> None:
        version = self._data / "PG_VERSION"
        major = int(version.read_text()) if version.exists() else None
        programs = find_programs(self._settings, major)
        if major is None:
            self._create(programs)
        # After a reboot these may name some other process, which Postgres would take for itself.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        for stale in self._sockets().glob(".s.PGSQL.*"):
            stale.unlink()
        port = self._settings.database_port
        sockets = os.fspath(self._sockets()).replace("'", "''")
        (self._data / "followlens.conf").write_text(
            f"listen_addresses = '{'127.0.0.1' if port else ''}'\n"
            f"port = {port or _DEFAULT_PORT}\n"
            f"unix_socket_directories = '\"{sockets}\"'\n"
        )
        self._hand_over(self._data / "followlens.conf")
        self._hand_over(self._folder / "sockets")
        options = ["--silent", f"--timeout={_PATIENCE}", "-o", f"-c cluster_name={self._title()}"]
        self._run(programs / "pg_ctl", "start", *options, data=self._data)

    def _create(self, programs: Path) -> None:
        """Builds the data folder aside, so that an interrupted set-up leaves none."""
        log.info("Setting up a private Postgres in %s", self._folder)
        draft = self._folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        self._hand_over(draft)
        locale = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"
        options = [f"--username={NAME}", "--encoding=UTF8", f"--locale={locale}", "--auth=reject"]
        self._run(programs / "initdb", *options, data=draft)
        script = (
            f"CREATE DATABASE {NAME}\n"
            f"REVOKE ALL ON DATABASE {NAME}, postgres, template1 FROM PUBLIC\n"
        )
        single = ["--single", "-c", "exit_on_error=on", "postgres"]
        self._run(programs / "postgres", *single, data=draft, script=script)
        (draft / "pg_hba.conf").write_text(_ACCESS)
        with (draft / "postgresql.conf").open("a") as configuration:
            configuration.write(_TUNING)
        draft.rename(self._data)

    def _stop(self) -> bool:
        server = self._process()
        if server:
            with suppress(psutil.NoSuchProcess):
                server.send_signal(signal.SIGINT)  # Postgres's "fast" shutdown
        # Backends can outlive a killed server, and keep a new one from starting.
        elif self._pid_file():
            for process in filter(self._is_ours, psutil.process_iter()):
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(signal.SIGQUIT)
        deadline = time.monotonic() + _PATIENCE
        while self._pid_file() and any(map(self._is_ours, psutil.process_iter())):
            if time.monotonic() > deadline:
                raise FollowlensError(f"Postgres does not stop. See {self._log}.")
            time.sleep(0.05)
        return server is not None

    def _process(self) -> psutil.Process | None:
        with suppress(IndexError, ValueError, psutil.Error):
            process = psutil.Process(int(self._pid_file()[0]))
            if self._is_ours(process):
                return process
        return None

    def _is_ours(self, process: psutil.Process) -> bool:
        """Process ids are reused, and a copied home has the original's pid file."""
        try:
            return (
                process.name() == "postgres"
                and process.uids().real == self._data.stat().st_uid
                and self._title() in " ".join(process.cmdline())
            )
        except (psutil.Error, OSError):
            return False

    def _title(self) -> str:
        """Names this very data folder in the command line of each of its server's processes."""
        status = self._data.stat()
        return f"followlens-{status.st_dev}-{status.st_ino:016x}"

    def _pid_file(self) -> list[str]:
        """Postgres's own: pid, data folder, start, port, socket folder, address, memory, state."""
        try:
            return os.fsdecode((self._data / "postmaster.pid").read_bytes()).splitlines()
        except FileNotFoundError:
            return []

    def _sockets(self) -> Path:
        """The socket's folder, by way of a short link if its own path will not do."""
        folder = self._folder / "sockets"
        folder.mkdir(mode=0o700, exist_ok=True)
        path = bytes(folder)
        if len(path) <= _LONGEST_SOCKET_FOLDER and not set(path) & set(b',"\\'):
            return folder
        links = Path(f"/tmp/followlens-{os.geteuid()}")
        links.mkdir(mode=0o700, exist_ok=True)
        status = links.lstat()
        if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise FollowlensError(f"{links} is not private. Remove it, or use a shorter home.")
        link = links / hashlib.sha256(path).hexdigest()[:16]
        with suppress(FileExistsError):
            link.symlink_to(folder)
        return link

    def _hand_over(self, path: Path) -> None:
        if self._user:
            os.chown(path, *self._user)

    def _run(self, program: Path, *arguments: str, data: Path, script: str = "") -> None:
        command = [os.fspath(program), *arguments]
        if self._user:
            launcher = os.fspath(Path(__file__).with_name("unprivileged.py"))
            command = [sys.executable, "-IS", launcher, *map(str, self._user), *command]
        # The server outlives this command, so it gets none of its secrets, pipes or signals.
        kept = {
            name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ
        }
        with self._log.open("ab") as output:
            start = output.tell()
            done = subprocess.run(
                command,
                input=script.encode(),
                stdout=output,
                stderr=output,
                cwd=self._folder,
                env=kept | {"PGDATA": data.name},
                start_new_session=True,
            )
        if done.returncode:
            lines = self._log.read_bytes()[start:].decode(errors="replace").splitlines() or [""]
            causes = (line for line in lines if "could not" in line or "FATAL" in line)
            raise FollowlensError(
                f"Postgres did not start: {next(causes, lines[-1])}\nSee {self._log}."
            )


def _server_user() -> tuple[int, int] | None:
    """Whom root runs the server as."""
    if os.geteuid() != 0:
        return None
    for name in "postgres", "nobody":
        with suppress(KeyError):
            user = pwd.getpwnam(name)
            return user.pw_uid, user.pw_gid
    raise FollowlensError("Postgres refuses root. Add a user named postgres, or run as another.")
