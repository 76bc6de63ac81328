"""`symchain analyze`: everything worth knowing about the chain in a file."""

import sys

import click

from symchain.cli.running import BadInput, chosen_format, deliver, output_options, working


@click.command()
@click.argument("file")
@click.option(
    "--assume", multiple=True, metavar="CONDITION", help='A condition on the parameters, such as "p + q = 1".'
)
@click.option("--set", "values", multiple=True, metavar="NAME=VALUE", help="Give a parameter a value.")
@click.option("--start", metavar="STATE", help="Also report from this state.")
@click.option("--by-column", is_flag=True, help="The columns sum to 1, not the rows.")
@click.option("--normalize", is_flag=True, help="Rescale rows of counts or rounded decimals.")
@click.option("--continuous", is_flag=True, default=None, help="The entries are rates, with or without a diagonal.")
@click.option(
    "--digits", type=click.IntRange(min=1), metavar="N", help="Answer in decimals that are right to N digits."
)
@click.option("--whole", is_flag=True, help="Print large tables in full.")
@output_options()
def analyze(
    file: str,
    assume: tuple[str, ...],
    values: tuple[str, ...],
    start: str | None,
    by_column: bool,
    normalize: bool,
    continuous: bool | None,
    digits: int | None,
    whole: bool,
    form: str | None,
    output: str | None,
) -> None:
    """Print the classes, absorption and long run of the chain in FILE.

    FILE is a matrix or an edge list in CSV, TSV, xlsx, JSON, TOML, LaTeX or DRN, or - for standard input.
    """
    from symchain import files
    from symchain.display import as_json
    from symchain.formats import encoding, paths

    if not all("=" in value for value in values):
        raise BadInput("--set takes NAME=VALUE, as in --set p=1/3.")
    form = chosen_format(form, output, file)
    with working("Solving"):
        table = paths.parse_table(_standard_input()) if file == "-" else paths.read_table(file)
        chain = files.from_table(table, list(assume), by_column=by_column, normalize=normalize, continuous=continuous)
        if values:
            chain = chain.subs([tuple(map(str.strip, value.split("=", 1))) for value in values])
        chain = chain.numeric(digits) if digits else chain
        state = start if start is None or start in chain.states else encoding.state_from_cell(start)
        summary = chain.summary(state, whole or (form == "json" and len(chain) <= 100))
        content = as_json(summary.facts) if form == "json" else summary.rendered(form)
    deliver(content, output)


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("The input is not UTF-8 text. Convert it to that encoding.") from None
