"""The command line. The mathematics is imported inside each command, so that help is instant."""

import click

from symchain.cli.analyze import analyze
from symchain.cli.fit import fit
from symchain.cli.solve import solve


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symchain")
def main() -> None:
    """Exact, closed-form answers about Markov chains."""


main.add_command(analyze)
main.add_command(solve)
main.add_command(fit)
