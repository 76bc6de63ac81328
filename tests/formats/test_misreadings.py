"""Files that could pass for another chain, or for other observations."""

import warnings

import pytest

import symchain as sc
from symchain.formats.cells import split_text
from symchain.formats.observations import Layout, read_sequences

CYCLE = sc.MarkovChain({"a": {"b": 1}, "b": {"c": 1}, "c": {"a": 1}})
BY_COLUMN = "a,0,0,1\nb,1,0,0\nc,0,1,0"


def read(folder, text, ending=".csv"):
    (path := folder / f"chain{ending}").write_text(text, encoding="utf-8")
    return sc.read(path)


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("to,from,chance\nb,a,1\nc,b,1\na,c,1", ".csv"),
        (f"next\\current,a,b,c\n{BY_COLUMN}", ".csv"),
        (f"Tomorrow / Today,a,b,c\n{BY_COLUMN}", ".csv"),
        (",from a,from b,from c\nto a,0,0,1\nto b,1,0,0\nto c,0,1,0", ".csv"),
        (",,From,,\n,,a,b,c\nTo,a,0,0,1\n,b,1,0,0\n,c,0,1,0", ".csv"),
        (
            '[{"from": "a", "to": "b", "p": 1}, {"from": "b", "to": "c", "p": 1}, {"to": "a", "from": "c", "p": 1}]',
            ".json",
        ),
        ('{"states": ["a", "b", "c"], "transitions": [["a", "b", 1], ["b", "c", 1], ["c", "a", 1]]}', ".json"),
    ],
)
def test_the_direction_is_the_one_that_the_file_states(tmp_path, text, ending):
    assert read(tmp_path, text, ending) == CYCLE


@pytest.mark.parametrize("spelling", ["CAFÉ", "café.", "cafe\u0301", "ｃａｆé"])
def test_another_spelling_of_a_name_is_no_new_state(tmp_path, spelling):
    clean = sc.ContinuousChain({"home": {"café": 1}, "café": {"home": 2, "work": "1200.5"}})
    assert read(tmp_path, f'from,to,rate\nhome,café,1\ncafé,home,2\n{spelling},work,"1,200.5"') == clean


def test_rates_stay_rates_between_names_that_differ_in_case(tmp_path):
    assert read(tmp_path, "from,to,intensity\nAa,AA,1") == sc.ContinuousChain({"Aa": {"AA": 1}})


def test_two_matrices_are_refused(tmp_path):
    with pytest.raises(sc.ParseError, match="two matrices"):
        read(tmp_path, '{"P": [[0, 1], [1, 0]], "Q": [[-1, 1], [1, -1]]}', ".json")


def test_a_workbook_is_read_without_touching_the_warning_filters(tmp_path, monkeypatch):
    CYCLE.write(tmp_path / "chain.xlsx")
    monkeypatch.delattr(warnings, "catch_warnings")
    found = sc.read(tmp_path / "chain.xlsx")
    monkeypatch.undo()
    assert found == CYCLE


@pytest.mark.parametrize(
    "times",
    [
        "date 2024-01-02 2024-01-01 2023-12-31 2023-12-30",
        "date 02/01/2024 01/01/2024 31/12/2023 30/12/2023",
        "date 1/2/2024 1/1/2024 12/31/2023 12/30/2023",
        "year 2024 2023 2022 2021",
    ],
)
def test_observations_that_come_newest_first_are_read_oldest_first(times):
    text = "\n".join(f"{time},{state}" for time, state in zip(times.split(), ["state", *"abaa"]))
    assert read_sequences(split_text(text), Layout()) == [list("aaba")]


@pytest.mark.parametrize("times", ["day 30 31 1 2", "rank 4 3 2 1", "date 01/02/2024 02/02/2024 01/03/2024 02/03/2024"])
def test_other_columns_leave_the_order_alone(times):
    text = "\n".join(f"{time},{state}" for time, state in zip(times.split(), ["state", *"abaa"]))
    assert read_sequences(split_text(text), Layout()) == [list("abaa")]


def test_each_subject_has_a_sequence_of_its_own():
    text = "Patient ID,week,state\n1,1,a\n2,1,b\n1,2,b\n2,2,b\n1,3,a"
    assert read_sequences(split_text(text), Layout("state")) == [list("aba"), list("bb")]
