import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import symchain as sc
from symchain.cli import main

TWO_HEADS = str(Path(__file__).parents[2] / "examples" / "two_heads.csv")


def run(*arguments, text=None):
    return CliRunner().invoke(main, ["analyze", *map(str, arguments)], input=text)


def test_the_report():
    output = run(TWO_HEADS).output
    for part in ("{H, T}: transient", "Fundamental matrix", "(2 + p - p²)/(1 - p + p²)", "p²(2 - p)/(1 - p + p²)"):
        assert part in output


def test_json_with_a_value_set():
    facts = json.loads(run(TWO_HEADS, "--set", "p=1/2", "--format", "json").output)
    assert facts["mean_absorption_time"] == {"states": ["start", "H", "T"], "values": ["3", "2", "2"]}
    assert facts["recurrent_classes"] == [["HH"], ["TT"]]


def test_the_ending_of_the_output_names_its_format(tmp_path):
    assert run(TWO_HEADS, "-o", tmp_path / "out.tex").exit_code == 0
    assert r"\frac{2 + p - p^{2}}{1 - p + p^{2}}" in (tmp_path / "out.tex").read_text()


def test_a_large_chain_is_reported_from_one_start(tmp_path):
    sc.models.gamblers_ruin(3000, "1/2").write(tmp_path / "ruin.csv")
    output = run(tmp_path / "ruin.csv", "--start", 1000).output
    assert "mean time to absorption: 2000000" in output
    assert len(output.splitlines()) < 30


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("0.333,0.666\n1,0", [], "--normalize"),
        ("0.5,0.25\n0.5,0.75", [], "--by-column"),
        ("p,q\n1,0", [], '--assume "p + q = 1"'),
        ("1", ["--start", "x"], "no state 'x'"),
        ("1", ["--set", "p"], "NAME=VALUE"),
    ],
)
def test_bad_input_is_one_line_and_exit_code_two(text, options, words):
    result = run("-", *options, text=text)
    assert (result.exit_code, len(result.stderr.splitlines()), result.stdout) == (2, 1, "")
    assert words in result.stderr


def test_a_missing_file_and_an_output_that_is_the_input():
    assert "Cannot open" in run("nowhere.csv").stderr
    assert "would replace" in run(TWO_HEADS, "-o", TWO_HEADS).stderr
