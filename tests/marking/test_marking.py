import csv
import datetime
import io
import json
import math
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from symchain.cli.check import check
from symchain.marking import mark, marks, reports
from symchain.marking.submissions import read_submissions
from symchain.render.writers.pdf import typeset
from tests.formats.test_layouts import edited, edits
from tests.solutions.truth import needs_tex

EXAMPLES = Path(__file__).parent.parent.parent / "examples"
SHEET = """
[[problem]]
states = ["dry", "rainy"]
matrix = "[3/4 1/4; 1/2 1/2]"

[[problem.question]]
text = "Find the long-run share of dry and of rainy days."
ask = "stationary_distribution"
points = 2

[[problem.question]]
text = "How long does a dry spell last on average?"
ask = "mean_hitting_time"
target = "rainy"
start = "dry"

[[problem]]
[[problem.question]]
text = "Give the value of this constant."
answer = "0.504"
points = 0.5
"""
ROW = '"(2/3, 1/3)",4,0.50'


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch, request):
    """Worker processes are tested once, since each takes a second to start."""
    if "workers" not in request.node.name:
        monkeypatch.setattr(marks, "check_jobs", lambda jobs, *_: [key.check(answer) for key, answer in jobs])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sheet.toml").write_text(SHEET)
    return tmp_path


def marked(folder, text, **options):
    (folder / "answers.csv").write_bytes(text.encode())
    return mark(sc.read_sheet(folder / "sheet.toml"), folder / "answers.csv", **options)


def run(*arguments):
    return CliRunner().invoke(check, list(map(str, arguments)))


EXPORTS = {
    "plain": f"name,1a,1b,2\nAda King,{ROW}",
    "prefixed": f"Student,Q1a,Question 1 (b),q2\nAda King,{ROW}",
    "reordered": 'id,2,1B,Name,1A\n7,0.50,4,Ada King,"(2/3, 1/3)"',
    "semicolons": "\ufeffHomework 2\r\n\r\nName;1a;1b;2;\r\n;;;;\r\n Ada  King ;(2/3, 1/3);4;0.50;\r\n",
    "unquoted": "name,1a,1b,2\nAda King,(2/3, 1/3),4,0.50",
    "counted": f"name,Q1,Q2,Q3\nAda King,{ROW}",
    "with wording": f"Name,1a. Shares,1b) Spell,2: A constant\nAda King,{ROW}",
    "forms": "Timestamp,Email Address,Score,Your name,Find the long-run share of dry and of rainy days.,"
    "How long does a dry spell last on average?,Give the value of this constant.,"
    f"Points - Give the value of this constant.\n1/2/2026 9:00,a@b.org,0 / 3,Ada King,{ROW},0",
    "course site": "Last name,First name,Grade/10.00,Question 1,Response 1,Right answer 1,Question 2,Response 2,"
    "Response 3\n"
    'King,Ada,-,Find,"<p>(2/3, 1/3)</p>",x,How,4,0.50\nOverall average,,-,,,,,,',
    "scores beside": 'name,1a,1a [Score],1b,1b points,2\nAda King,"(2/3, 1/3)",0,4,0,0.50',
}


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_each_export_gives_the_same_marks(folder, text):
    (script,) = marked(folder, text).scripts
    assert (script.student, script.total, script.out_of) == ("Ada King", 3.5, 3.5)


def test_blanks_namesakes_and_missing_columns(folder):
    result = marked(folder, "name,1b,2\nAda,4,\nBen,-\nada,5,0.504\n,4,")
    assert [(script.student, script.total) for script in result.scripts] == [
        ("Ada", 1),
        ("Ben", 0),
        ("ada", 0.5),
        ("", 1),
    ]
    assert result.counts("2") == {"blank": 3, "exact": 1}
    text = reports.document(result).text()
    assert all(words in text for words in ("No column was found for 1a", "'Ada' is on lines 2, 4", "ada (line 4)"))


def test_what_cannot_be_trusted_is_left_for_the_teacher(folder):
    shifted, dated = marked(folder, "name,1a,1b,2\nAda,2/3,1/3,4,0.50\nBen,,4,02-Jan").scripts
    assert (shifted.total, shifted.pending) == (0, 3.5)
    assert (dated.total, dated.pending, dated.marks["2"].points) == (1, 0.5, None)


def test_a_workbook_with_dates_formulas_and_lost_zeros(folder):
    book = openpyxl.Workbook()
    for row in (["name", "1b", 2], ["Ada", "=8/2", 0.5], ["Ben", datetime.date(2026, 1, 4), 0.504], ["Cy", 4, 0.6]):
        book.active.append(row)
    book.save(folder / "answers.xlsx")
    scripts = mark(sc.read_sheet(folder / "sheet.toml"), folder / "answers.xlsx").scripts
    reasons = [[x.verdict.reason for x in script.marks.values()] for script in scripts]
    assert reasons == [["equal", "zero-dropped"], ["date", "equal"], ["equal", "different"]]


def test_an_answer_in_words_is_marked_by_hand(folder):
    (folder / "sheet.toml").write_text('[[problem]]\n[[problem.question]]\nsolution = "Because it is periodic."')
    (script,) = marked(folder, "name,answer\nAda,It has period 2").scripts
    assert (script.marks["1"].verdict.reason, script.pending) == ("by-hand", 1)


def test_the_commonest_slips(folder):
    answers = ["(2, 1)", "(1, 0.5)", "(2, 1)", "(1/3, 2/3)", "(3/4, 1/4)", "(0.75, 0.25)", "(2/3, 1/3)"]
    result = marked(folder, "name,1a\n" + "\n".join(f'{i},"{answer}"' for i, answer in enumerate(answers)))
    assert result.slips("1a") == [
        ("not-normalised", 3, "(2, 1)"),
        ("equation", 2, "(3/4, 1/4)"),
        ("order", 1, "(1/3, 2/3)"),
    ]


def test_each_student_is_marked_on_their_own_paper_and_each_key_is_made_once(tmp_path, monkeypatch):
    sheet, made, key = sc.read_sheet(EXAMPLES / "weather.toml"), [], marks._key
    monkeypatch.setattr(marks, "_key", lambda *arguments: made.append(arguments) or key(*arguments))
    answers = {f"student {i}": str(sheet.paper(f"student {i}", 7).questions[0].answer) for i in range(30)}
    (tmp_path / "a.csv").write_text("name,1a\n" + "".join(f"{name},{x}\n" for name, x in answers.items()))
    assert mark(sheet, tmp_path / "a.csv", seed=7).counts("1a") == {"exact": 30}
    assert 1 < len(made) <= 6
    assert mark(sheet, tmp_path / "a.csv", seed=8).counts("1a")["wrong"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("name,1a,1b,2\n", "no students"),
        ("name,x,y\nAda,2,3", "No column"),
        ("name,Q2,Q 2\nA,1,1", "both"),
    ],
)
def test_a_bad_file_is_one_message(folder, text, words):
    (folder / "answers.csv").write_text(text)
    outcome = run(folder / "sheet.toml", folder / "answers.csv")
    assert outcome.exit_code == 2
    assert words in outcome.output


HOSTILE = [
    "=HYPERLINK(1)",
    "@SUM(A1)",
    "-1+cmd",
    "<script>alert(1)</script>",
    r"\input{x} $ % & #",
    "\x1b[2Jx",
    "[a](b) | 你好",
]


@pytest.fixture
def hostile(folder):
    with (folder / "answers.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["name", "1b"], *([text, text] for text in HOSTILE), ["Ada", "5"]])
    return lambda form: run(folder / "sheet.toml", folder / "answers.csv", "--format", form).stdout


def test_students_text_stays_text(hostile):
    cells = [cell for row in csv.reader(io.StringIO(hostile("csv"))) for cell in row]
    assert "'=HYPERLINK(1)" in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert "<script>" not in hostile("html")
    assert r"\input" not in hostile("latex")
    assert "[a](b)" not in hostile("markdown")
    assert "\x1b" not in hostile("text")
    assert [student["answers"]["1b"]["answer"] for student in json.loads(hostile("json"))["students"]][:-1] == HOSTILE


@needs_tex
def test_the_latex_report_compiles(hostile):
    assert typeset(hostile("latex"))[0].startswith(b"%PDF")


def test_one_answer(folder):
    arguments = folder / "sheet.toml", "--question", "Q1b", "--answer", "1/4"
    assert "the answer is 4" in run(*arguments).output
    assert "4," not in run(*arguments, "--hint").output.replace("1/4", "")
    assert json.loads(run(*arguments, "--format", "json").output)["reason"] == "reciprocal"
    assert run(*arguments[:2], "9", *arguments[3:]).exit_code == run(*arguments[:3]).exit_code == 2


def test_the_output_never_replaces_the_answers(folder):
    (folder / "answers.csv").write_text(EXPORTS["plain"])
    assert run(folder / "sheet.toml", folder / "answers.csv", "-o", folder / "answers.csv").exit_code == 2
    assert (folder / "answers.csv").read_text() == EXPORTS["plain"]


def test_the_example_with_workers_and_progress():
    steps = []
    sheet, answers = sc.read_sheet(EXAMPLES / "two_heads.toml"), EXAMPLES / "two_heads_answers.csv"
    result = mark(sheet, answers, progress=lambda *step: steps.append(step))
    assert [script.total for script in result.scripts] == [5, 5, 0, 0, 0]
    assert steps[-1] == (10, 10)


@settings(max_examples=5 * settings().max_examples)
@given(st.sampled_from(list(EXPORTS.values())), edits)
def test_a_damaged_file_gives_rows_or_one_of_our_errors(tmp_path_factory, text, changes):
    folder = tmp_path_factory.getbasetemp()
    (folder / "sheet.toml").write_text(SHEET)
    (folder / "answers.csv").write_text(edited(text, changes), encoding="utf-8")
    try:
        assert read_submissions(
            folder / "answers.csv", sc.read_sheet(folder / "sheet.toml").paper().questions, None
        ).rows
    except sc.SymchainError as error:
        assert str(error)


def sheet_of(tmp_path, text):
    (path := tmp_path / "own.toml").write_text(text)
    return sc.read_sheet(path)


@pytest.mark.parametrize(
    ("answer", "kind"), [("32/37", "exact"), ("0.8649", "rounded"), ("7/8", "wrong"), ("0.87", "wrong")]
)
def test_a_question_in_digits_is_marked_against_the_exact_answer(tmp_path, answer, kind):
    text = 'matrix = "[5/37 32/37; 5/37 32/37]"\n[[question]]\nask = "stationary_distribution"\nentry = 1\ndigits = 2'
    assert marks.mark_one(sheet_of(tmp_path, text), "1a", answer).verdict.kind == kind


def test_a_question_without_an_exact_answer_is_marked_against_more_digits(tmp_path):
    text = 'model = "BranchingProcess"\npgf = "(exp(3(s - 1)) + s^2)/2"\n[[question]]\nask = "extinction_probability"'
    sheet, root = sheet_of(tmp_path, text + "\ndigits = 2"), 0.0
    for _ in range(99):
        root = (math.exp(3 * (root - 1)) + root**2) / 2
    assert [marks.mark_one(sheet, "1", f"{x:.6g}").verdict.correct for x in (root, root * 1.0001)] == [True, False]


def test_a_blank_proof_scores_nothing(tmp_path):
    sheet = sheet_of(tmp_path, '[[problem]]\n[[problem.question]]\nsolution = "By induction."')
    assert [marks.mark_one(sheet, "1", answer).points for answer in ("", "Obvious.")] == [0, None]


def test_a_name_finds_its_paper_in_any_order_or_is_refused(tmp_path):
    sheet = sheet_of(tmp_path, f'[[problem]]\nvary = {{k = {list(range(99))}}}\n[[problem.question]]\nanswer = "{{k}}"')
    right = sheet.paper("Zoë Byron").questions[0].answer
    (path := tmp_path / "class.csv").write_text(f'name,Q1\n"byron, Zoe",{right}\nLukasz,1', encoding="utf-8")
    assert mark(sheet, path).scripts[0].total == 1
    with pytest.raises(sc.ParseError, match=r"Line 3.*'Łukasz'"):
        mark(sheet, path, students=["Zoë Byron", "Łukasz"])
