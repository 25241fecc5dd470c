"""The parts of `followlens up` that need no running Airflow."""

import os
import socket
import subprocess
import sys

import psutil

from followlens.local.airflow import server
from followlens.local.airflow.home import AirflowHome
from followlens.settings import load_settings
from tests.airflow.test_nights import is_alive
from tests.support.command import followlens
from tests.support.servers import LOOPBACK, wait_until

PARENT = """
import subprocess, sys
from followlens.local.airflow.lifeline import end_with_this_process

child = subprocess.Popen(["sleep", "200"], process_group=0)
end_with_this_process(child.pid, "TERM")
print(child.pid, flush=True)
sys.stdin.read()
"""


def test_a_port_in_use_is_refused_before_anything_is_set_up(tmp_path):
    with socket.create_server((LOOPBACK, 0)) as taken:
        done = followlens(tmp_path, "up", "--port", taken.getsockname()[1], check=False)
    assert done.returncode == 1 and "Choose another with --port" in done.stderr
    assert not (tmp_path / "postgres").exists()


def test_children_end_with_a_parent_that_is_killed():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PARENT], **pipes) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        assert is_alive(child)
        parent.kill()
    wait_until(lambda: not is_alive(child), 30)


def test_old_and_overgrown_logs_are_trimmed(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "_LOG_BYTES", 3)
    home = AirflowHome(load_settings(home=tmp_path))
    old, new, open_ = (home.logs / name for name in ("old/1.log", "new/1.log", "scheduler.log"))
    for path in old, new, open_:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("lines")
    for path in old, open_:
        os.utime(path, (0, 0))
    server.Server(home)._trim_logs()
    assert (old.exists(), new.read_text(), open_.read_text()) == (False, "lines", "")
