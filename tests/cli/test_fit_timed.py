import json

import pytest
from click.testing import CliRunner

import symchain as sc
from symchain.cli.fit import fit

RATES = sc.ContinuousChain({"up": {"down": "2/7"}, "down": {"up": "2/3"}})


def run(tmp_path, text, *options):
    (path := tmp_path / "path.csv").write_text(text)
    return CliRunner().invoke(fit, [str(path), *options])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("time,state\n0,up\n2,down\n3.5,up\n5,up\n", ["--time", "time"]),
        ("0,up\n2,down\n3.5,up\n", ["--time", "1", "--until", "5"]),
        ("Pump log\n\nState;Hours\nup;0\n\ndown;2\nup;3,5\nup;5\nsigned\n", ["--time", "hours"]),
        ("t state\n5 up\n3.5 up\n2 down\n0 up\n", ["--time", "t"]),
        ("id,t,state\n1,0,up\n2,7,down\n1,2,down\n2,8.5,up\n2,10,up\n", ["--time", "t"]),
        ("t,note,state\n0,x,up\n2,,down\n3.5,y,up\n5,,up\n", ["--time", "t", "--column", "state"]),
        ("at,state\n2024-02-28,up\n2024-03-01,down\n2024-03-02 12:00,up\n", ["--time", "at", "--until", "2024-03-04"]),
    ],
)
def test_a_timed_path_as_people_save_it_gives_the_same_rates(tmp_path, text, options):
    saved = tmp_path / "chain.json"
    result = run(tmp_path, text, *options, "--save", str(saved), "--format", "json")
    assert json.loads(result.output)["observations"] == 2
    assert sc.read(saved) == RATES


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("when,state\n0,up\n", "no column 't'"),
        ("t,state\n", "headings only"),
        ("t,state,note\n0,up,x\n", "--column"),
        ("t,state\n0,up\n1,\n2,down\n", "Line 3"),
        ("t,state\n0,up\n2,down\n3,5,up\n", "Line 4"),
        ("t,state\n01/02/2024,up\n", "line 2"),
        ("t;state\n0;up\n1,234;down\n", "thousands"),
        ("t,state\n0,up\n0,down\n1,up\n", "must rise"),
        ("t;state\n0;up\n3,5;down\n1.500;up\n", "1.500 may mark thousands"),
        ("t,state\n20240131,up\n20240201,down\n", "may be a date"),
        ("t,state\n0,up\n2024-02-01,down\n", "in one way"),
        ("t,state\n2024-02-01 10:00+02:00,up\n2024-02-01 11:00,down\n", "time zone"),
        ("t,state\n0,up\n2,down\n3,up\n5,\n", "Line 5"),
    ],
)
def test_an_unclear_path_is_refused_with_the_cause(tmp_path, text, words):
    result = run(tmp_path, text, "--time", "t")
    assert result.exit_code == 2
    assert words in result.output


def test_the_end_of_the_watch_is_on_the_scale_of_the_file(tmp_path):
    result = run(tmp_path, "t,state\n0,up\n2,down\n3,up\n", "--time", "t", "--until", "2024-03-04")
    assert result.exit_code == 2
    assert "in one way" in result.output


def test_paths_under_an_unknown_heading_are_not_shuffled_together(tmp_path):
    text = "pump,t,state\nA,0,up\nA,2,down\nB,1,down\nB,2.5,up\nB,4,up\n"
    result = run(tmp_path, text, "--time", "t", "--column", "state")
    assert result.exit_code == 2
    assert "'pump'" in result.output
    run(tmp_path, text.replace("pump", "id"), "--time", "t", "--save", str(saved := tmp_path / "chain.json"))
    assert sc.read(saved) == RATES
