"""`symchain check`: marks for a class, or the verdict on one answer."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from symchain.cli.running import BadInput, chosen_format, deliver, in_command_terms, output_options, read_class, working
from symchain.errors import SymchainError


@click.command()
@click.argument("sheet")
@click.argument("answers", required=False)
@click.option("--question", metavar="NAME", help="Check one answer, to this question.")
@click.option("--answer", metavar="TEXT", help="That answer.")
@click.option("--student", metavar="NAME", help="Whose paper it is, if the sheet draws values.")
@click.option("--students", "roll", metavar="FILE", help="The names for which papers were drawn. Others are refused.")
@click.option("--seed", help="The seed with which the papers were drawn.")
@click.option("--name-column", metavar="HEADING", help="The column with the students' names.")
@click.option("--hint", is_flag=True, help="Do not give the answers away.")
@click.option("--significant", type=click.IntRange(min=1), default=2, metavar="N", help="Digits that a decimal needs.")
@click.option("--tolerance", metavar="SHARE", help="Accept a decimal within this relative error, such as 1%.")
@click.option("--decimal-comma", is_flag=True, help="A comma between two digits marks decimals.")
@output_options("csv")
def check(
    sheet: str,
    answers: str | None,
    question: str | None,
    answer: str | None,
    student: str | None,
    roll: str | None,
    seed: str | None,
    name_column: str | None,
    form: str | None,
    output: str | None,
    **settings: Any,
) -> None:
    """Mark the ANSWERS to the problems in SHEET, a TOML file.

    ANSWERS is CSV or xlsx, with a row for each student and a column for each question.
    """
    from symchain.display import as_json
    from symchain.marking import mark, mark_one, reports
    from symchain.sheets import read_sheet

    form = chosen_format(form, output, sheet, *filter(None, [answers, roll]), extra=["csv"])
    if answers is not None and question is answer is student is None:
        with _bar() as progress:
            settings |= {"name_column": name_column, "students": read_class(roll) if roll else None}
            marks = mark(read_sheet(sheet), answers, seed=seed, progress=progress, **settings)
        with working("Writing"):
            data = {"json": lambda: as_json(reports.facts(marks)), "csv": lambda: reports.as_csv(marks)}
            content = data[form]() if form in data else reports.document(marks).rendered(form)
        if form == "csv":  # which has no place for them
            click.echo("".join(f"{note}\n" for note in marks.notes), err=True, nl=False)
    elif answers is None and question is not None and answer is not None:
        with working("Checking"):
            one = mark_one(read_sheet(sheet), question, answer, student, seed, **settings)
            data = {"json": lambda: as_json(reports.mark_facts(one)), "csv": lambda: reports.one_csv(one)}
            content = data[form]() if form in data else reports.one_document(one).rendered(form)
    else:
        raise BadInput("Give either a file of ANSWERS, or one answer with --question and --answer.")
    deliver(content, output)


@contextmanager
def _bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    try:
        with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
            task = bar.add_task("Solving", total=None)
            yield lambda done, total: bar.update(task, description="Marking", completed=done, total=total)
    except SymchainError as error:
        raise BadInput(in_command_terms(str(error))) from None
