import json

import pytest
from click.testing import CliRunner

import symchain as sc
from symchain.cli.fit import fit

DAYS = ["dry", "dry", "wet", "dry", "wet", "wet", "dry", "dry", "dry", "wet"]
COLUMN = "\n".join(DAYS)
TABLE = "\n".join(f"{day},{state}" for day, state in enumerate(DAYS, 1))


def run(tmp_path, text, *options):
    (path := tmp_path / "data.csv").write_text(text)
    return CliRunner().invoke(fit, [str(path), *options])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (COLUMN, []),
        (" ".join(DAYS), []),
        ("Ten days in May\n\n" + "; ".join(DAYS) + ";", []),
        ("Ten days\n\nWeather\n" + COLUMN.replace("\n", "\r\n\r\n").replace("dry", " DRY", 1), []),
        ("sky\n" + COLUMN, ["--header"]),
        ("Ten days\nsky\n" + COLUMN, ["--column", "Sky"]),
        ("# Exported,2024-05-11\n" + ",".join(DAYS), []),
        (COLUMN.replace("wet", "ｗｅｔ.", 1), []),
        ("# Exported: 2024-05-11\n# Source: a diary\n" + ",".join(DAYS), []),
        ("Ten days\nin May\n" + "; ".join(DAYS), []),
        (TABLE, []),
        ("Ten days,\nday,sky\n" + TABLE + "\nSource: a diary", []),
        ("day sky\n" + TABLE.replace(",", " "), []),
        ("sky,wind\n" + "\n".join(map(",".join, zip(DAYS, DAYS[::-1]))), ["--column", "sky"]),
        (COLUMN + "\nNA\ndry", []),
        (" ".join(DAYS[:4]) + "\n" + " ".join(DAYS[3:]), ["--rows"]),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_counts(tmp_path, text, options):
    facts = json.loads(run(tmp_path, text, "--format", "json", *options).output)
    assert (facts["states"], facts["counts"]["values"]) == (["dry", "wet"], [["3", "3"], ["2", "1"]])


@pytest.mark.parametrize(
    ("text", "options", "states"),
    [
        ("HTTHT", [], ["H", "T"]),
        ("toss\nH\nT\nT\nH", [], ["H", "T"]),
        ("HTT\nHHT\nTT", ["--letters"], ["H", "T"]),
        ("level\n1\n2.0\n1E+00\n2", [], [1, 2]),
        ("S\nA\nB\nA\nB", [], ["S", "A", "B"]),
        ("Aa\nAA\naa\nAa\nAA", ["--match-case"], ["Aa", "AA", "aa"]),
    ],
)
def test_the_states_are_read_as_meant(tmp_path, text, options, states):
    assert json.loads(run(tmp_path, text, "--format", "json", *options).output)["states"] == states


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("Weather", "no observations"),
        ("day,sky\n1,\n2,\n3,", "'sky' is empty"),
        ("new\n" + COLUMN, "--no-header"),
        ("\n".join(map(",".join, zip(DAYS, DAYS))), "--column"),
        ("Aa\nAA\naa\nAa", "--match-case"),
        ("HTTHT\nHHTHH\nTTTHT", "--letters"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_way_out(tmp_path, text, words):
    result = run(tmp_path, text)
    assert result.exit_code == 2 and words in result.output


def test_the_saved_chain_reads_back_and_an_unknown_row_is_never_saved(tmp_path):
    saved = tmp_path / "chain.csv"
    assert "AIC prefers" in run(tmp_path, COLUMN, "--save", str(saved), "--compare", "2").output
    assert "never leaves snow" in run(tmp_path, COLUMN + "\nsnow").output
    assert run(tmp_path, COLUMN + "\nsnow", "--save", str(saved)).exit_code == 2
    assert sc.read(saved) == sc.fit(DAYS).chain
