import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from symchain.cli import main
from tests.solutions.truth import needs_tex

WEATHER = Path(__file__).parents[2] / "examples" / "weather.toml"


def solve(*arguments):
    return CliRunner().invoke(main, ["solve", *map(str, arguments)])


@pytest.mark.parametrize(
    ("ending", "mark"),
    [
        ("txt", b"Solution."),
        ("md", b"$$"),
        ("html", b"<math"),
        ("tex", rb"\begin{document}"),
        ("json", b'"steps"'),
        pytest.param("pdf", b"%PDF", marks=needs_tex),
    ],
)
def test_the_ending_of_the_output_chooses_the_format(tmp_path, ending, mark):
    assert solve(WEATHER, "--steps", "-o", tmp_path / f"key.{ending}").exit_code == 0
    assert mark in (tmp_path / f"key.{ending}").read_bytes()


def test_a_roll_gives_a_paper_for_each_student(tmp_path):
    (tmp_path / "roll.txt").write_text("\ufeffAda\r\n\r\n Bo \r\n", encoding="utf-8")
    papers = json.loads(solve(WEATHER, "--students", tmp_path / "roll.txt", "--format", "json").output)
    assert [paper["student"] for paper in papers] == ["Ada", "Bo"]
    assert papers[1] == json.loads(solve(WEATHER, "--student", "Bo", "--format", "json").output)[0]


def test_a_failed_run_leaves_the_output_as_it_was(tmp_path, monkeypatch):
    (key := tmp_path / "key.pdf").write_text("last week")
    (broken := tmp_path / "sheet.toml").write_text(WEATHER.read_text().replace('target = "broken"', 'target = "x"'))
    monkeypatch.setenv("PATH", "")
    for sheet, cause in ((broken, "Question 2a"), (WEATHER, "pdflatex")):
        result = solve(sheet, "-o", key)
        assert (result.exit_code, key.read_text()) == (2, "last week")
        assert cause in result.output
    assert sorted(tmp_path.iterdir()) == [key, broken]


def test_the_sheet_is_never_the_output(tmp_path):
    (sheet := tmp_path / "sheet.toml").write_text(WEATHER.read_text())
    assert solve(sheet, "-o", sheet).exit_code == 2
    assert sheet.read_text() == WEATHER.read_text()
