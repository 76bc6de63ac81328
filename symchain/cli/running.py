"""What all commands share: progress on a terminal, errors as one message, and where output goes."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import click

from symchain.errors import SymchainError

# The library's messages name its arguments; here the way out is an option.
_OPTIONS = {
    r"normalize=True": "--normalize",
    r"numeric\(\)": "--digits",
    r"by_column=True": "--by-column",
    r'assume="': '--assume "',
    r"\bCall subs\b": "Use --set",
    r"\buse subs\b": "use --set",
}


class BadInput(click.ClickException):
    exit_code = 2


def in_command_terms(message: str) -> str:
    for pattern, option in _OPTIONS.items():
        message = re.sub(pattern, option, message)
    return message


@contextmanager
def working(task: str) -> Iterator[None]:
    status: Any = nullcontext()
    if sys.stderr.isatty():
        from rich.console import Console

        status = Console(stderr=True).status(task)
    try:
        with status:
            yield
    except SymchainError as error:
        raise BadInput(in_command_terms(str(error))) from None


def deliver(text: str, output: str | None) -> None:
    """Write as UTF-8, whatever the terminal's code page."""
    from symchain.formats.paths import write_file

    content = f"{text}\n".encode()
    if output is None:
        click.echo(content, nl=False)
    else:
        with working("Writing"):
            write_file(output, content)
