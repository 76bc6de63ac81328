import json
from fractions import Fraction

import numpy
import pandas
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from symchain.files import from_table
from symchain.formats.paths import parse_table
from tests.strategies import matrices

ENDINGS = [".csv", ".tsv", ".xlsx", ".json", ".toml", ".tex", ".drn"]
ROWS = [["1/4", "3/4", 0], [0, "1/2", "1/2"], [1, 0, 0]]
NAMED, PLAIN = sc.MarkovChain(ROWS, ["sun", "cloud", "rain"]), sc.MarkovChain(ROWS)
DRN = """// a comment
@type: DTMC
@parameters
ab a b
@placeholders
$0 : (ab)/(1)
$1 : (-1 * (ab+(-1)))/(1)
@reward_models
steps
@nr_states
2
@model
state 0 [1] init
//[x=0]
\taction 0 [0]
\t\t0 : $1
\t\t1 : $0
state 1 [0] "(x = 1)" done
\taction 0 [0]
\t\t1 : 1
"""


def read(folder, text, ending=".csv"):
    path = folder / f"chain{ending}"
    path.write_bytes(text.encode())
    return sc.read(path)


def saved(folder, chain, ending):
    chain.write(folder / f"chain{ending}")
    return sc.read(folder / f"chain{ending}")


@pytest.mark.parametrize(
    "text",
    [
        ",sun,cloud,rain\nsun,0.25,0.75,0\ncloud,0,0.5,0.5\nrain,1,0,0\n",
        "\ufeffWeather, by day\r\n\r\nState;Rain;Sun;Cloud;\r\n"
        "sun;;0,25;0,75;\r\n;;;;\r\ncloud;50%;;50%;\r\nrain;;1;;\r\n",
        "sun\tcloud\train\n1/4\t3/4\t0\n0\t1/2\t1/2\n1\t0\t0",
        "sun, .25, .75, 0\ncloud, 0, .5, .5\nrain, 1, 0, 0\n\nFrom the almanac of 1990\n",
        '"sun" "cloud" "rain"\n"sun" 0.25 0.75 0\n"cloud" 0 0.5 0.5\n"rain" 1 0 0\n',
        '"","V1","V2","V3"\n"sun",0.25,0.75,0\n"cloud",0,0.5,0.5\n"rain",1,0,0\n',
        "From,To,Probability\nsun,sun,1/4\nsun,cloud,3/4\ncloud,cloud,1/2\ncloud,rain,1/2\nrain,sun,1\n",
        "sun,sun,1/4\nsun,cloud,3/4\ncloud,cloud,1/2\ncloud,rain,1/2\nrain,sun,1\n",
        "| |sun|cloud|rain|\n|-|-|-|-|\n|sun|1/4|3/4|0|\n|cloud|0|1/2|1/2|\n|rain|1|0|0|\n",
    ],
)
def test_a_file_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == NAMED


def test_files_of_other_programs(tmp_path):
    path = tmp_path / "chain.csv"
    thirds = sc.MarkovChain([["1/3", "2/3"], ["1/7", "6/7"]])
    numpy.savetxt(path, thirds.matrix.to_numpy())
    assert sc.read(path) == thirds
    for index in (True, False):
        pandas.DataFrame(thirds.matrix.to_numpy()).to_csv(path, index=index)
        assert sc.read(path) == thirds
    assert read(tmp_path, "Weather\n.25,.75,\n,.5,.5\n1,,\n") == PLAIN
    assert read(tmp_path, json.dumps([[0.25, 0.75, 0], [0, 0.5, 0.5], [1, 0, 0]]), ".json") == PLAIN
    assert read(tmp_path, json.dumps({"states": NAMED.states, "P": ROWS}), ".json") == NAMED
    assert read(tmp_path, '{"0": {"1": 1}, "1": {"0": 1}}', ".json").states == [0, 1]
    assert read(tmp_path, r"\begin{pmatrix}.25&.75&0\\0&.5&.5\\1&0&0\end{pmatrix}", ".tex") == PLAIN


@pytest.mark.parametrize(
    "text", ["1-p,p\np,1-p", "# assume: p + q = 1\nq,p\np,q", "1-Min(1,p),Min(1,p)\n1,0", ",1\n1,"]
)
def test_entries_are_not_mistaken_for_labels(tmp_path, text):
    assert read(tmp_path, text).states == [0, 1]


def test_labels_that_differ_by_case_are_different_states(tmp_path):
    assert read(tmp_path, ",AA,Aa,aa\nAA,1,0,0\nAa,.25,.5,.25\naa,0,0,1").states == ["AA", "Aa", "aa"]


def test_drn(tmp_path):
    chain = read(tmp_path, DRN, ".drn")
    assert chain.labels == {"init": {0}, "(x = 1)": {1}, "done": {1}}
    assert chain.mean_hitting_time(chain.labels["done"], 0) == 1 / sympy.Symbol("ab")
    for ending in ENDINGS:
        again = saved(tmp_path, chain, ending)
        assert (again.labels, again.rewards) == (chain.labels, chain.rewards)


@pytest.mark.parametrize(
    ("text", "ending", "words"),
    [
        ("", ".csv", "empty"),
        ("0.5,0.5\n1\n", ".csv", "Line 2"),
        (",a,b\na,1,0\nc,0,1", ".csv", "'c'.*'b'"),
        ("0.5,0.5,0\n0,0.5,0.5", ".csv", "2 rows and 3 columns"),
        ("from,to,p\na,a,1\na,a,1", ".csv", "repeats"),
        ('{"matrx": [[1]]}', ".json", "Did you mean 'matrix'"),
        ('{"version": 2, "matrix": [[1]]}', ".json", "newer"),
        ('{"a": {"a": 1}, "a": {"a": 1}}', ".json", "repeated"),
        ("[[1", ".json", "line 1"),
        (DRN.replace("DTMC", "MDP"), ".drn", "MDP"),
        (DRN.partition("state 1")[0], ".drn", "cut short"),
        (DRN.replace("1 : 1", "5 : 1"), ".drn", "state 5"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, text, ending, words):
    with pytest.raises(sc.SymchainError, match=words):
        read(tmp_path, text, ending)


states = st.recursive(
    st.text(max_size=4)
    | st.integers(-3, 3)
    | st.sampled_from(["1", "p", "=A1", "1/2", "from", "to", "a, b", "é", Fraction(1, 2)]),
    lambda parts: st.tuples(parts, parts) | st.frozensets(parts, max_size=2),
    max_leaves=2,
)


@settings(max_examples=3 * settings().max_examples)
@given(matrices(symbolic=True, most=4), st.data(), st.sampled_from(ENDINGS))
def test_write_then_read_gives_the_same_chain(tmp_path_factory, P, data, ending):
    names = data.draw(st.lists(states, min_size=P.rows, max_size=P.rows, unique=True))
    chain = sc.MarkovChain(P, names, assume=data.draw(st.sampled_from([None, "p < 1/2", "p <= 1", "q = p/2"])))
    assert saved(tmp_path_factory.mktemp("files"), chain, ending) == chain


@pytest.mark.parametrize("ending", ENDINGS)
def test_large_derived_and_irrational_chains_are_saved(tmp_path, ending):
    odd = sc.MarkovChain([["1 - exp(-beta)", "exp(-beta)"], ["Min(1, w)/sqrt(2)", "1 - Min(1, w)/sqrt(2)"]])
    for chain in (sc.models.ehrenfest(300), sc.models.gamblers_ruin(3, "p").make_absorbing({1, 2}), odd)[
        : 3 - (ending == ".drn")
    ]:
        assert saved(tmp_path, chain, ending) == chain


def test_a_label_is_no_spreadsheet_formula(tmp_path):
    sc.MarkovChain([[1]], ["=1+1"]).write(tmp_path / "chain.csv")
    assert not any(cell.startswith("=") for cell in (tmp_path / "chain.csv").read_text().replace("\n", ",").split(","))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    NAMED.write(tmp_path / "chain.json")
    with pytest.raises(sc.ModelError, match="cannot be saved"):
        sc.MarkovChain([[1]], [object()]).write(tmp_path / "chain.json")
    assert sc.read(tmp_path / "chain.json") == NAMED


PIECES = [*'01,;\t\n\n "[]{}:ap-', "0.5", "from", "to", '"states"', '"matrix"', "# assume: ", "state 0", "@model"]


@settings(max_examples=20 * settings().max_examples)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from([".csv", ".json", ".txt", ".drn"]))
def test_any_file_gives_a_chain_or_one_of_our_errors(text, ending):
    try:
        chain = from_table(parse_table(DRN.partition("state 1")[0] + text if ending == ".drn" else text, ending))
    except sc.SymchainError as error:
        assert str(error)
    else:
        assert chain.recurrent_classes()
