"""`symchain fit`: the likeliest chain for the observations in a file."""

import click

from symchain.cli.running import chosen_format, deliver, output_options, working


@click.command()
@click.argument("file")
@click.option("--order", type=click.IntRange(min=0), default=1, metavar="K", help="Values remembered; by default 1.")
@click.option(
    "--compare", type=click.IntRange(min=0), metavar="K", help="Also compare the orders 0 to K by AIC and BIC."
)
@click.option("--column", metavar="NAME", help="The heading of the column, or its number from 1.")
@click.option("--time", metavar="NAME", help="The column of the times of the jumps: fit rates in continuous time.")
@click.option("--until", metavar="TIME", help="When the watch ended; by default at the last row.")
@click.option("--header/--no-header", default=None, help="Whether the first value is a heading.")
@click.option("--rows", is_flag=True, help="Each line is a sequence of its own.")
@click.option("--letters", is_flag=True, help="Each character is an observation.")
@click.option("--ignore-case/--match-case", default=None, help="Whether A and a are one state.")
@click.option(
    "--digits", type=click.IntRange(min=1), metavar="N", help="Answer in decimals that are right to N digits."
)
@click.option("--whole", is_flag=True, help="Print large tables in full.")
@click.option("--save", metavar="FILE", help="Write the fitted chain here, for symchain analyze.")
@output_options()
def fit(
    file: str,
    order: int,
    compare: int | None,
    column: str | None,
    time: str | None,
    until: str | None,
    header: bool | None,
    rows: bool,
    letters: bool,
    ignore_case: bool | None,
    digits: int | None,
    whole: bool,
    save: str | None,
    form: str | None,
    output: str | None,
) -> None:
    """Fit a Markov chain to the observations in FILE, and test its order.

    FILE is text, CSV or xlsx, with the observations in one column or on one line. With --time it has a row for the
    start and one for each jump.
    """
    from symchain.applications import fitting
    from symchain.applications.fitting.estimates import never_left_error
    from symchain.display import as_json
    from symchain.formats.jumps import read_instant, read_paths
    from symchain.formats.observations import Layout, read_sequences
    from symchain.formats.paths import read_cells
    from symchain.render.documents import Document, Heading

    if time is None and until is not None:
        raise click.UsageError("--until needs --time.")
    if time is not None and (order != 1 or compare is not None or rows or letters):
        raise click.UsageError("--time cannot be used with --order, --compare, --rows or --letters.")
    chosen_format("text", save, file)
    form = chosen_format(form, output, file)
    with working("Fitting"):
        cells, layout = read_cells(file, spaces=time is not None), Layout(column, header, rows, letters, ignore_case)
        fitted: fitting.Fit | fitting.GeneratorFit
        if time is None:
            fitted = fitting.fit(sequences := read_sequences(cells, layout), order)
        else:
            end = None if until is None else read_instant(until, "The time of --until")
            fitted = fitting.fit_generator(read_paths(cells, time, layout, until), end)
        summary = (fitted.numeric(digits) if digits else fitted).summary(whole)
        blocks, facts = list(summary.blocks), dict(summary.facts)
        if compare is not None:
            facts["orders"] = orders = fitting.compare_orders(sequences, compare).numeric(digits or 7)
            blocks += [Heading("Orders"), *orders._blocks()]
        content = as_json(facts) if form == "json" else Document(blocks).rendered(form)
        if save:
            if fitted.never_left:
                raise never_left_error(fitted.never_left, "Add data, or leave out --save.")
            fitted.chain.write(save)
    deliver(content, output)
