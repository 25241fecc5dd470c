"""Tells whoever runs followlens that something failed."""

import logging
import subprocess

import httpx

from followlens.errors import FollowlensError
from followlens.settings import Settings

log = logging.getLogger(__name__)

_SECONDS = 30
_LONGEST = 3_500  # characters; chat services cut or split a message at 4,000
# Chat services would turn a file named <!channel> or @all into a call to everyone.
_INERT = str.maketrans({"<": "‹", ">": "›", "@": "@\u200b"})


def notify(settings: Settings, message: str) -> None:
    """Tries the webhook and the command, and then raises if either failed."""
    message = message[:_LONGEST].encode(errors="replace").decode()
    url, command = settings.notify_url, settings.notify_command
    if not (url or command):
        log.warning("Nobody is notified. Set notify_url or notify_command.")
    problems = [url and _post(url.get_secret_value(), message), command and _run(command, message)]
    if failed := [problem for problem in problems if isinstance(problem, str)]:
        raise FollowlensError(" ".join(failed))


def _post(url: str, message: str) -> str | None:
    # The URL is a secret, which httpx's log and errors would repeat.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    try:
        reply = httpx.post(url, json={"text": message.translate(_INERT)}, timeout=_SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return f"notify_url cannot be reached ({type(error).__name__})."
    return None if reply.is_success else f"notify_url answered with status {reply.status_code}."


def _run(command: list[str], message: str) -> str | None:
    try:
        done = subprocess.run(command, input=f"{message}\n".encode(), timeout=_SECONDS)
    except OSError as error:
        return f"notify_command cannot be run: {error.strerror}."
    except subprocess.TimeoutExpired:
        return f"notify_command did not end in {_SECONDS} s."
    return f"notify_command ended with status {done.returncode}." if done.returncode else None
