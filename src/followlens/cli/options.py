"""What several commands' options share."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Any], Any]

RUN_ID = click.IntRange(1, 2**31 - 1)


def options(*group: Decorator) -> Decorator:
    """One decorator for a group of options, which keep their order in the help."""

    def decorate(command: Any) -> Any:
        for option in reversed(group):
            command = option(command)
        return command

    return decorate
