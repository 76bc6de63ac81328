"""`symchain solve`: the questions, answers or worked solutions of a problem sheet."""

import click

from symchain.cli.running import BadInput, chosen_format, deliver, output_options, read_class, working


@click.command()
@click.argument("sheet")
@click.option("--steps", is_flag=True, help="Give the worked solutions.")
@click.option("--questions", is_flag=True, help="Give the questions alone, to hand out.")
@click.option("--student", "students", multiple=True, metavar="NAME", help="Draw the values for this student.")
@click.option("--students", "roll", metavar="FILE", help="The same for each name in a file, one a line.")
@click.option("--seed", help="Draw other values. Mark with the same seed.")
@output_options()
def solve(
    sheet: str,
    steps: bool,
    questions: bool,
    students: tuple[str, ...],
    roll: str | None,
    seed: str | None,
    form: str | None,
    output: str | None,
) -> None:
    """Print the answers to the problems in SHEET, a TOML file."""
    from symchain.display import as_json
    from symchain.sheets import pages, read_sheet

    if steps and questions:
        raise BadInput("--questions leaves out the solutions that --steps asks for. Give one of them.")
    form = chosen_format(form, output, sheet, *[roll] if roll else [])
    depth: pages.Depth = "steps" if steps else "questions" if questions else "answers"
    with working("Solving"):
        names = [*students, *(read_class(roll) if roll else ())]
        problems = read_sheet(sheet)
        papers = [problems.paper(name, seed) for name in names] or [problems.paper(seed=seed)]
        if form == "json":
            facts = [pages.facts(paper, depth) for paper in papers]
            content = as_json(facts if names else facts[0])
        else:
            content = pages.document(papers, depth).rendered(form)
    deliver(content, output)
