"""`symchain analyze`: everything worth knowing about the chain in a file."""

import json
from pathlib import Path
from typing import Any

import click

from symchain.cli.running import BadInput, deliver, working

_ENDINGS = {".json": "json", ".md": "markdown", ".tex": "latex"}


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
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown", "latex"], case_sensitive=False),
    help="By default text, or what the ending of the output file names.",
)
@click.option("-o", "--output", metavar="FILE", help="Write here instead of to the terminal.")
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

    FILE is a matrix or an edge list in CSV, TSV, JSON or DRN, or - for standard input.
    """
    from symchain import files
    from symchain.formats import encoding, paths

    if output and Path(output).exists() and Path(file).exists() and Path(output).samefile(file):
        raise BadInput(f"The output would replace {file}. Choose another name.")
    if not all("=" in value for value in values):
        raise BadInput("--set takes NAME=VALUE, as in --set p=1/3.")
    form = form or _ENDINGS.get(Path(output or "").suffix.lower(), "text")
    with working("Solving"):
        table = paths.parse_table(_standard_input()) if file == "-" else paths.read_table(file)
        chain = files.from_table(table, list(assume), by_column=by_column, normalize=normalize, continuous=continuous)
        if values:
            chain = chain.subs([tuple(map(str.strip, value.split("=", 1))) for value in values])
        chain = chain.numeric(digits) if digits else chain
        state = start if start is None or start in chain.states else encoding.state_from_cell(start)
        summary = chain.summary(state, whole or (form == "json" and len(chain) <= 100))
        if form == "json":
            text = json.dumps(_as_json(summary.facts), indent=2, ensure_ascii=False)
        else:
            text = summary.latex(document=True) if form == "latex" else getattr(summary, form)()
    deliver(text, output)


def _standard_input() -> str:
    try:
        return click.get_binary_stream("stdin").read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("The input is not UTF-8 text. Convert it to that encoding.") from None


def _as_json(value: Any) -> Any:
    """Exact values become text, and labelled results keep their labels beside them."""
    import sympy

    from symchain.formats.encoding import state_to_json
    from symchain.render.printers import as_ascii
    from symchain.results import Matrix, Vector

    if isinstance(value, Vector):
        value = {"states": value.keys(), "values": value.tolist()}
    elif isinstance(value, Matrix):
        value = {"rows": value.rows, "columns": value.columns, "values": value.tolist()}
    if isinstance(value, dict):
        return {key: _as_json(part) for key, part in value.items()}
    if isinstance(value, list | frozenset):
        parts = [_as_json(part) for part in value]
        return parts if isinstance(value, list) else sorted(parts, key=lambda part: (len(str(part)), str(part)))
    return as_ascii(value) if isinstance(value, sympy.Basic) else state_to_json(value)
