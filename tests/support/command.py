"""Runs the real `followlens` command, as a user would."""

import os
import subprocess
import sys


def command_line(*arguments):
    return [sys.executable, "-m", "followlens", *map(str, arguments)]


def environment(home, **settings):
    variables = {f"FOLLOWLENS_{name.upper()}": str(value) for name, value in settings.items()}
    return os.environ | {"FOLLOWLENS_HOME": str(home)} | variables


def followlens(home, *arguments, check=True, stdin=None, **settings):
    done = subprocess.run(
        command_line(*arguments),
        env=environment(home, **settings),
        input=stdin,
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done
