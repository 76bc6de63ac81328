"""What all commands share: progress on a terminal, errors as one message, and where output goes."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from symchain.errors import SymchainError
from symchain.render.writers import ENDINGS

_FORMATS = (*ENDINGS, "json")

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


def output_options(*extra: str) -> Callable[[Any], Any]:
    """Adds --format, as `form`, and -o to a command."""
    form = click.option(
        "--format",
        "form",
        type=click.Choice([*_FORMATS, *extra], case_sensitive=False),
        help="By default text, or what the ending of the output file names.",
    )
    output = click.option("-o", "--output", metavar="FILE", help="Write here instead of to the terminal.")
    return lambda command: form(output(command))


def read_class(roll: str) -> list[str]:
    from symchain.formats.paths import read_text

    if not (names := list(filter(None, map(str.strip, read_text(roll).splitlines())))):
        raise BadInput(f"{roll} is empty. Put one student's name on each line.")
    return names


def chosen_format(form: str | None, output: str | None, *inputs: str, extra: Sequence[str] = ()) -> str:
    """Also refuses an output that would replace an input, or put a PDF on the terminal."""
    for file in inputs:
        if output and Path(output).exists() and Path(file).exists() and Path(output).samefile(file):
            raise BadInput(f"The output would replace {file}. Choose another name.")
    ending = Path(output or "").suffix.lower()[1:]
    form = form or next((x for x in (*_FORMATS, *extra) if ending in (x, *ENDINGS.get(x, ()))), "text")
    if form == "pdf" and output is None and sys.stdout.isatty():
        raise BadInput("A PDF needs a file. Add -o NAME.pdf.")
    return form


def deliver(content: bytes, output: str | None) -> None:
    """Text is UTF-8, whatever the terminal's code page."""
    from symchain.formats.paths import write_file

    if output is None:
        click.echo(content, nl=False)
    else:
        with working("Writing"):
            write_file(output, content)
