"""One chain, saved in the many ways that people and programs save it."""

import datetime
import io
import zipfile

import numpy
import openpyxl
import pandas
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from symchain.cli import main
from tests.formats.test_files import NAMED, PLAIN, ROWS, read, saved

FROM_ONE = sc.MarkovChain(ROWS, [1, 2, 3])
CLEAN = ",sun,cloud,rain\nsun,0.25,0.75,0\ncloud,0,0.5,0.5\nrain,1,0,0\n"
MOVES = "sun,sun,1/4\nsun,cloud,3/4\ncloud,cloud,1/2\ncloud,rain,1/2\nrain,sun,1\n"
FRAME = pandas.DataFrame(NAMED.matrix.to_numpy(), NAMED.states, NAMED.states)

WITH_NAMES = {
    "captions": ",,To,,\n,,sun,cloud,rain\nFrom,sun,.25,.75,0\n,cloud,0,.5,.5\n,rain,1,0,0\n",
    "from and to in the names": ",to sun,to cloud,to rain\nfrom sun,.25,.75,0\nfrom cloud,0,.5,.5\nfrom rain,1,0,0",
    "bold names": "| |sun|cloud|rain|\n|-|-|-|-|\n|**sun**|.25|.75|0|\n| **cloud** |0|.5|.5|\n|**rain**|1|0|0|",
    "arrows": "sun -> sun: 1/4\nsun -> cloud: 3/4\ncloud → cloud 1/2\ncloud->rain = 1/2\nrain -> sun, 1\n",
    "a table from R as a data frame": "Var1,Var2,Freq\n" + MOVES,
    "carriage returns": CLEAN.replace("\n", "\r"),
    "stray spaces": CLEAN.replace(",", " ,\u00a0 ").replace("\n", "  \n "),
    "upper-case header": CLEAN.replace("sun,cloud,rain", "SUN,CLOUD,RAIN"),
    "titles": "Weather model\nSource: almanac, 1990\n\n" + CLEAN,
    "padded title": "Table 3,,,\n,,,\n" + CLEAN + ",,,\nSource: the almanac,,,\n",
    "spanning header": ",Tomorrow,,\n" + CLEAN,
    "offset": "".join(f",,{line},,\n" for line in CLEAN.splitlines()),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# made by hand\n" + CLEAN + "# end\n",
    "dashes for zero": CLEAN.replace(",0,", ",-,").replace(",0\n", ",–\n"),
    "formulas": CLEAN.replace("0.25", "=1/4"),
    "totals": "x,sun,cloud,rain,Total\nsun,25%,75%,,100%\ncloud,,50%,50%,100%\nrain,100%,,,100%\n"
    "Total,125%,125%,50%,300%",
    "remarks": "x,sun,cloud,rain,note\nsun,.25,.75,0,guessed\ncloud,0,.5,.5,\nrain,1,0,0,always clears",
    "quoted decimal commas": ',sun,cloud,rain\nsun,"0,25","0,75",0\ncloud,0,"0,5","0,5"\nrain,1,0,0',
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", "  ").replace(".", ","),
    "decimal comma in a formula": CLEAN.replace(",", ";").replace("0.75", "1 - 0,25").replace(".", ","),
    "by column": "to\\from,sun,cloud,rain\nsun,0.25,0,1\ncloud,0.75,0.5,0\nrain,0,0.5,0",
    "pandas csv": FRAME.to_csv(),
    "pandas without index": FRAME.to_csv(index=False),
    "pandas European": FRAME.to_csv(sep=";", decimal=","),
    "pandas printed": FRAME.to_string(),
    "pandas split": FRAME.to_json(orient="split"),
    "pandas by index": FRAME.to_json(orient="index"),
    "pandas stacked": FRAME.stack().rename_axis(["from", "to"]).rename("p").reset_index().to_csv(),
    "NumPy header": "# sun cloud rain\n2.5e-01 7.5e-01 0.0e+00\n0.0e+00 5.0e-01 5.0e-01\n1.0e+00 0.0e+00 0.0e+00\n",
    "R printed": "       sun cloud rain\nsun   0.25  0.75  0.0\ncloud 0.00  0.50  0.5\nrain  1.00  0.00  0.0\n",
    "R write.csv2": '"";"sun";"cloud";"rain"\n"sun";0,25;0,75;0\n"cloud";0;0,5;0,5\n"rain";1;0;0\n',
    "MATLAB writetable": CLEAN.replace(",sun,c", "Row,sun,c"),
    "moves in other words": "von,nach,Wahrscheinlichkeit\n" + MOVES,
    "moves in mixed case": "FROM,TO,P\n" + MOVES.replace(",cloud,", ",Cloud,"),
    "moves in per cent": "From;To;Probability (%)\nsun;sun;25\nsun;cloud;75\ncloud;cloud;50\ncloud;rain;50\n"
    "rain;sun;100",
    "moves with spaces": MOVES.replace(",", " "),
    "LaTeX printed": sc.latex(NAMED),
    "LaTeX bordered": r"$P = \bordermatrix{~ & sun & cloud & rain \cr sun & \frac14 & \frac{3}{4} & 0 \cr "
    r"cloud & 0 & .5 & .5 \cr rain & 1 & 0 & 0 \cr}$",
    "LaTeX table": "\\begin{table}[h]\\centering\n\\begin{tabular}{lrrr}\n\\toprule\nState & sun & cloud & rain \\\\\n"
    "\\midrule\n\\textbf{sun} & $\\frac14$ & 75\\% & 0 \\\\\ncloud & 0 & 0.5 & 0.5 \\\\\nrain & 1 & 0 & 0 \\\\\n"
    "\\bottomrule\n\\end{tabular}\\caption{Weather}\\end{table}",
    "TOML": 'states = ["sun", "cloud", "rain"]\nmatrix = [[0.25, "3/4", 0], [0, 0.5, 0.5], [1, 0, 0]]',
}
WITHOUT_NAMES = {
    "NumPy printed": str(FRAME.to_numpy()),
    "NumPy repr": repr(FRAME.to_numpy(dtype="float32")),
    "NumPy with a remark": "# transition matrix of the weather\n0.25 0.75 0\n0 0.5 0.5\n1 0 0\n",
    "R without names": '"V1","V2","V3"\n0.25,0.75,0\n0,0.5,0.5\n1,0,0\n',
    "MATLAB ascii": "   2.5000000e-01   7.5000000e-01   0.0000000e+00\n"
    "   0.0000000e+00   5.0000000e-01   5.0000000e-01\n"
    "   1.0000000e+00   0.0000000e+00   0.0000000e+00\n",
    "MATLAB printed": "P =\n\n    0.2500    0.7500         0\n         0    0.5000    0.5000\n"
    "    1.0000         0         0\n",
    "MATLAB with a factor": "P =\n\n   1.0e-01 *\n\n    2.5    7.5    0\n    0    5    5\n    10    0    0\n",
    "MATLAB script": "% weather\nP = [0.25 0.75 ...\n 0; % sun\n 0 .5 .5\n 1 0 0];\n",
    "Octave": "# Created by Octave 8.4.0\n# name: P\n# type: matrix\n# rows: 3\n# columns: 3\n 0.25 0.75 0\n"
    " 0 0.5 0.5\n 1 0 0\n",
    "LaTeX document": "\\documentclass{article}\n\\begin{document}\nLet % x = 1\n\\[ P = \\frac{1}{4}\n"
    "\\begin{bmatrix} 1 & 3 & 0 \\\\ 0 & 2 & 2 \\\\ 4 & 0 & 0 \\end{bmatrix}. \\]\n\\end{document}",
}
NUMBERED = {
    "R printed": "     [,1] [,2] [,3]\n[1,] 0.25 0.75  0.0\n[2,] 0.00 0.50  0.5\n[3,] 1.00 0.00  0.0\n",
    "R with prefixes": '"","X3","X1","X2"\n"1",0,0.25,0.75\n"2",0.5,0,0.5\n"3",0,1,0\n',
    "reordered": ",3,1,2\n1,0,0.25,0.75\n2,0.5,0,0.5\n3,0,1,0\n",
    "totals": ",1,2,3,Sum\n1,0.25,0.75,0,1\n2,0,0.5,0.5,1\n3,1,0,0,1\n",
    "moves": "1 1 0.25\n1 2 0.75\n2 2 0.5\n2 3 0.5\n3 1 1\n",
}
FORMS = [
    pytest.param(text, chain, id=name)
    for forms, chain in ((WITH_NAMES, NAMED), (WITHOUT_NAMES, PLAIN), (NUMBERED, FROM_ONE))
    for name, text in forms.items()
]


@pytest.mark.parametrize(("text", "chain"), FORMS)
def test_each_form_gives_the_same_chain(tmp_path, text, chain):
    assert read(tmp_path, text, ".txt") == chain


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("dry,wet,\n1/2,1/2,\n1,0,\n", ["dry", "wet"]),
        ("1,1,0.5\n1,2,0.5\n2,1,1\n", [1, 2]),
        ("Transition matrix\n0.5 0.5\n1 0\n", [0, 1]),
    ],
)
def test_lines_that_are_square_by_chance(tmp_path, text, states):
    assert read(tmp_path, text) == sc.MarkovChain("[.5 .5; 1 0]", states)


def test_counts_are_not_reread_as_moves(tmp_path):
    (tmp_path / "counts.csv").write_text("1,2,1\n2,3,1\n3,1,1\n")
    assert sc.read(tmp_path / "counts.csv", normalize=True) == sc.MarkovChain("[1 2 1; 2 3 1; 3 1 1]", normalize=True)


def test_standard_input_is_read_like_a_file():
    clean, messy = (CliRunner().invoke(main, ["analyze", "-"], input=x) for x in (CLEAN, WITH_NAMES["totals"]))
    assert (messy.exit_code, messy.output) == (0, clean.output)


def test_what_numpy_saves_with_a_header(tmp_path):
    numpy.savetxt(tmp_path / "chain.csv", FRAME.to_numpy(), delimiter=",", header="sun,cloud,rain")
    assert sc.read(tmp_path / "chain.csv") == NAMED


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("0.5", "02-Jan"), "Line 3 has the date 02-Jan"),
        (CLEAN.replace("0.5", "1/2/2024"), "date"),
        (",AA,aa\nAa,1,0\naA,0,1", "same names"),
        (CLEAN.replace("0.25", '"0.25'), "never closed"),
        ("a\tb\n1,000\t2\n3\t4", "decimals or thousands"),
        ("P =\n  Columns 1 through 2\n 1 0\n 0 1\n 0 0\n  Column 3\n 0\n 0\n 1", "bands"),
        (CLEAN.replace("0.25", "NA"), "missing value"),
        (CLEAN.replace("0.25", "#DIV/0!"), "#DIV/0!"),
        (FRAME.T.to_csv(), "column"),
    ],
)
def test_a_doubtful_file_gets_its_cause(tmp_path, text, words):
    with pytest.raises(sc.SymchainError, match=words):
        read(tmp_path, text, ".txt")


def workbook(folder, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "chain.xlsx")
    return folder / "chain.xlsx"


def test_a_workbook(tmp_path):
    rows = [["Weather"], [], [None, None, "Rain", "Sun", "Cloud"], [None, "sun", None, 0.25, "=3/4"]]
    assert sc.read(workbook(tmp_path, [*rows, [None, "cloud", "1/2", 0, 0.5], [None, "rain", None, 1]])) == NAMED
    FRAME.to_excel(tmp_path / "frame.xlsx")
    assert sc.read(tmp_path / "frame.xlsx") == NAMED
    assert sc.read(workbook(tmp_path, [[1 / 3, 2 / 3], [1, 0]])) == sc.MarkovChain("[1/3 2/3; 1 0]")


def test_a_fraction_that_became_a_date(tmp_path):
    with pytest.raises(sc.ParseError, match=r"Line 1 has the date 2024-01-02.*=1/2"):
        sc.read(workbook(tmp_path, [[datetime.date(2024, 1, 2), 0.5], [1, 0]]))


def test_other_programs_own_formats_and_encodings_are_named(tmp_path):
    for name, content, words in [("a.xls", b"\xd0\xcf", "Save it as"), ("a.csv", CLEAN.encode("utf-16"), "UTF-8")]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(sc.ParseError, match=words):
            sc.read(tmp_path / name)


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".json", ".toml", ".tex"])
def test_a_continuous_chain_is_saved_with_its_assumptions(tmp_path, ending):
    chain = sc.ContinuousChain({"up": {"R&D": "lambda"}, "R&D": {"up": "mu_1", "all": 2}}, assume="lambda < mu_1")
    assert saved(tmp_path, chain, ending) == chain


def test_toml_carries_a_version(tmp_path):
    NAMED.write(tmp_path / "chain.toml")
    text = (tmp_path / "chain.toml").read_text()
    with pytest.raises(sc.ParseError, match="newer"):
        read(tmp_path, text.replace("version = 1", "version = 2"), ".toml")


def test_a_file_over_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(sc.limits, "file_bytes", 20_000)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 1_000_000)
    (tmp_path / "long.csv").write_text("0," * 20_000)
    for name in ("packed.xlsx", "long.csv"):
        with pytest.raises(sc.LimitError, match="file_bytes"):
            sc.read(tmp_path / name)


SAMPLES = [*WITH_NAMES.values(), *WITHOUT_NAMES.values(), *NUMBERED.values()]
SAMPLES += [
    '{"version": 1, "states": [[0], "a"], "labels": {"x": [0]}, "rewards": {"r": {"1": 2}}, "assume": ["p < 1/2"],'
    ' "transitions": [[0, 1, "1"], [1, 0, "p"], [1, 1, "1 - p"]]}',
    'version = 1\nclock = "continuous"\nparameters = ["ab"]\n[matrix.a]\nb = "ab"\n[matrix.b]\na = 1.5\n[labels]\n'
    "x = [1]",
    "# assume: p < 1/2\n# label x: 0\n# reward r: 0 = 2; 1 = p\n% states: [1, 2]\n1 - p,p\n1,0",
]
PIECES = [
    *"\n,;\t \"'[]{}()=:#%&\\-./019ap\0é²",
    "",
    "",
    "null",
    "true",
    "1e999",
    "Total",
    "[]",
    "{}",
    "1979-05-27",
    "nan",
]
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.sampled_from(PIECES)), min_size=1, max_size=3)


def edited(text, changes):
    for share, length, piece in changes:
        place = int(share * len(text))
        text = text[:place] + piece + text[place + length :]
    return text


def assert_chain_or_our_error(path):
    try:
        chain = sc.read(path)
    except sc.SymchainError as error:
        assert str(error)
    else:
        assert chain.recurrent_classes()


@settings(max_examples=10 * settings().max_examples)
@given(st.sampled_from(SAMPLES), edits, st.sampled_from([".txt", ".txt", ".csv", ".json", ".toml", ".tex"]))
def test_a_damaged_file_gives_a_chain_or_one_of_our_errors(tmp_path_factory, text, changes, ending):
    path = tmp_path_factory.getbasetemp() / f"damaged{ending}"
    path.write_text(edited(text, changes), encoding="utf-8")
    assert_chain_or_our_error(path)


@given(edits, st.integers(0, 20), st.booleans())
def test_a_damaged_workbook_gives_a_chain_or_one_of_our_errors(tmp_path_factory, changes, part, inside):
    path = workbook(tmp_path_factory.getbasetemp(), [["x", "a", "b"], ["a", 0.5, "=1/2"], ["b", 1, None]])
    if inside:
        with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as source, zipfile.ZipFile(path, "w") as target:
            for place, name in enumerate(names := source.namelist()):
                text = source.read(name).decode()
                target.writestr(name, edited(text, changes) if place == part % len(names) else text)
    else:
        path.write_bytes(edited(path.read_bytes().decode("latin-1"), changes).encode("latin-1"))
    assert_chain_or_our_error(path)


@pytest.mark.parametrize(
    "text",
    [
        ">> P\n\nP =\n\n    0.7000    0.3000\n    0.4000    0.6000\n",
        "2×2 Matrix{Float64}:\n 0.7  0.3\n 0.4  0.6\n",
        "P <- matrix(c(0.7, 0.3, 0.4, 0.6), nrow = 2, byrow = TRUE)",
        "P = matrix(c(0.7, 0.4,\n 0.3, 0.6), 2, 2)",
        "P <- rbind(c(0.7, 0.3), c(0.4, 0.6))",
        "import numpy as np\nP = np.array([[0.7, 0.3],\n  [0.4, 0.6]])",
        "{{0.7, 0.3}, {0.4, 0.6}}",
        r"\begin{pmatrix} 0{,}7 & 0{,}3 \\ 0{,}4 & 0{,}6 \end{pmatrix}",
    ],
)
def test_a_matrix_pasted_from_a_program(text, tmp_path):
    (tmp_path / "pasted.txt").write_text(text, encoding="utf-8")
    assert sc.read(tmp_path / "pasted.txt") == sc.MarkovChain("[.7 .3; .4 .6]")
