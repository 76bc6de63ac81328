"""Each command in each output format, from its files to its last byte. Starting Python is not in the time."""

from click.testing import CliRunner

from symchain.cli import main
from tests.benchmarks import marking
from tests.benchmarks.growth.checking import a_class
from tests.benchmarks.growth.files import Saved, write
from tests.benchmarks.growth.finite import chain

FORMATS = ("text", "json", "markdown", "html", "latex", "pdf")


def analyze(source, size):
    saved = write(Saved(".csv", chain(source, size)))
    return saved, ["analyze", saved.path]


def solve(source, size):
    saved = Saved(".toml")
    marking.write_sheet(source, saved.folder.name, size)
    return saved, ["solve", saved.path.with_name("sheet.toml"), "--steps"]


def check(source, size):
    folder, *files = a_class(source, size, 5)
    return folder, ["check", *files]


def fit(source, size):
    saved = Saved(".csv").holding([["state"], *([source.choice("abcde")] for _ in range(size))])
    return saved, ["fit", saved.path, "--compare", "2"]


def in_format(form):
    def ask(command):
        result = CliRunner().invoke(main, [*map(str, command[1]), "--format", form], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr

    return ask


COMMANDS = {
    "`analyze`, by states": (20, analyze, FORMATS),
    "`solve --steps`, by problems": (1, solve, FORMATS),
    "`check`, by students": (20, check, (*FORMATS, "csv")),
    "`fit`, by observations": (20_000, fit, FORMATS),
}
QUERIES = {
    f"{name}, {form}": (size, make, in_format(form)) for name, (size, make, forms) in COMMANDS.items() for form in forms
}
