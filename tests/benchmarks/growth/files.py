"""Every reader and writer. A chain's size is its number of states, unless the row says entries."""

import csv
import io
import tempfile
from pathlib import Path

import symchain as sc
from symchain.formats import workbooks
from symchain.formats.observations import Layout, read_sequences
from symchain.formats.paths import read_cells
from symchain.marking.submissions import read_submissions
from tests.benchmarks import marking
from tests.benchmarks.growth.finite import chain
from tests.benchmarks.workloads import weighted


class Saved:
    """A file in a folder that lasts as long as this does."""

    def __init__(self, ending, content=None):
        self.folder = tempfile.TemporaryDirectory()
        self.path, self.content = Path(self.folder.name, f"saved{ending}"), content

    def holding(self, rows):
        if self.path.suffix == ".xlsx":
            self.path.write_bytes(workbooks.write(rows))
        else:
            csv.writer(text := io.StringIO()).writerows(rows)
            self.path.write_text(text.getvalue())
        return self


def dense(source, entries):
    states = range(round(entries**0.5))
    return sc.MarkovChain({i: weighted(source, states) for i in states})


def formulas(source, size):
    """No two rows have the same entries."""
    return sc.MarkovChain({i: {0: f"p/{i + 2}", i + 1: f"1 - p/{i + 2}"} for i in range(size)} | {size: {0: 1}})


def writing(make, ending):
    return lambda source, size: Saved(ending, make(source, size)), write


def write(saved):
    saved.content.write(saved.path)
    return saved


def reading(make, ending):
    return lambda source, size: write(Saved(ending, make(source, size))), read


def read(saved):
    return sc.read(saved.path)


def typed(source, entries):
    saved = Saved(".m")
    saved.path.write_text("P = [" + ";\n".join(" ".join(map(str, row)) for row in dense(source, entries).matrix) + "];")
    return saved


def observations(ending):
    def make(source, size):
        return Saved(ending).holding(
            [["day", "weather"], *([str(i), source.choice(["dry", "wet"])] for i in range(size))]
        )

    return make, lambda saved: read_sequences(read_cells(saved.path, spaces=False), Layout())


def answers(ending, a_row_each=False):
    def make(source, size):
        saved = Saved(ending)
        saved.content = questions = marking.write_sheet(source, saved.folder.name, 4)
        cells = {f"Student {i}": {x.name: f"{source.randint(1, 99)}p/7" for x in questions} for i in range(size)}
        if a_row_each:
            rows = ([who, *pair] for who, given in cells.items() for pair in given.items())
            return saved.holding([["student", "question", "answer"], *rows])
        return saved.holding(
            [["name", *(x.name for x in questions)], *([who, *x.values()] for who, x in cells.items())]
        )

    return make, lambda saved: read_submissions(saved.path, saved.content, None)


SPARSE = {"CSV": ".csv", "xlsx": ".xlsx", "JSON": ".json", "TOML": ".toml", "DRN": ".drn"}
DENSE = {"CSV": ".csv", "xlsx": ".xlsx", "LaTeX": ".tex"}
WAYS = {"writing": writing, "reading": reading}
QUERIES = {
    **{f"{way} {name}": (1000, *how(chain, x)) for name, x in SPARSE.items() for way, how in WAYS.items()},
    **{
        f"{way} dense {name}, by entries": (2500, *how(dense, x))
        for name, x in DENSE.items()
        for way, how in WAYS.items()
    },
    **{f"{way} CSV in p": (100, *how(formulas, ".csv")) for way, how in WAYS.items()},
    "reading a typed matrix, by entries": (2500, typed, read),
    "observations in CSV, by rows": (50_000, *observations(".csv")),
    "observations in xlsx, by rows": (5000, *observations(".xlsx")),
    "20 answers each in CSV, by students": (500, *answers(".csv")),
    "20 answers each in xlsx, by students": (200, *answers(".xlsx")),
    "a row for each answer, by students": (500, *answers(".csv", a_row_each=True)),
}
