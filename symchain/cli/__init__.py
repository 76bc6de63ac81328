"""The command line. The mathematics is imported inside each command, so that help is instant."""

import atexit
import gc
import warnings

import click

from symchain.cli.analyze import analyze
from symchain.cli.check import check
from symchain.cli.fit import fit
from symchain.cli.solve import solve


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symchain")
def main() -> None:
    """Exact, closed-form answers about Markov chains."""


main.add_command(analyze)
main.add_command(solve)
main.add_command(check)
main.add_command(fit)


def run() -> None:
    """The installed command. Looking for cycles among freshly imported modules, and again at exit, only costs time."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are never read
    main(prog_name="symchain")
