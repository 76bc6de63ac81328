"""The headings and extra lines of forms tools and course sites."""

import openpyxl
import pytest

import symchain as sc
from symchain.marking.submissions import read_submissions

EXPORTS = {
    "Google Forms": "Timestamp,Email Address,What is your name?,1a) Find it,1b) And this\n1/2/2026,a@x.edu,Ada,p^{2},3",
    "a name in a question": "Timestamp,Your name (first and last),Q1a,Q1b\n1/2/2026,Ada,p^{2},3",
    "Microsoft Forms": "ID,Email,Name,Name2,Points - Name2,Q1a,Points - Q1a,Q1b\n1,anonymous,,Ada,,p^{2},,3",
    "Canvas, by name": "name,id,48212: 1b. And this,1.0,48211: 1a. Find it,1.5,score\nAda,7,3,0,p^{2},0,0",
    "Canvas, by place": "name,id,48211: Find it,1.1,48212: And this,1.2,score\nAda,7,p^{2},0,3,0,0",
    "Gradescope": "Name,Question 1.1 Score,Question 1.1 Response,Question 1.2 Response\nAda,0,p^{2},3",
    "Blackboard": "Name,Question 1,Answer 1,Question 2,Answer 2\nAda,x,<p>p<sup>2</sup></p>,y,<strong>3</strong>&nbsp;",
    "Qualtrics": 'Name,Q1a,Q1b\nYour name,Find it,And this\n"{""ImportId"":""QID1""}",x,y\nAda,p^{2},3',
}
EXPORTS |= {
    "a row for each answer": "student,question,answer\nAda,1a,p^{2}\nAda,1b,3",
    "a title, and a name given once": "Homework 1\nStudent,Question,Answer,Score\nAda,Q1a,p^{2},0\n,1(b),3,0",
    "problem and part": "name;problem;part;answer\nAda;1;b;3\nada ;1;a;p^{2}",
    "an id for each row": "id,name,question,response\n7,Ada,1,p^{2}\n8,Ada,2,3",
    "Blackboard": "Full Name,Question ID,Question,Answer\nAda,Question ID 1,Find it,p^{2}\nAda,Question ID 2,And,3",
    "a column for each student": "Question,Ada\n1a,p^{2}\n1b,3",
}


def saved(folder, answers):
    (folder / "sheet.toml").write_text("[[problem]]\n" + "[[problem.question]]\nanswer = '1/2'\n" * 2)
    (folder / "answers.csv").write_text(answers)
    return sc.read_sheet(folder / "sheet.toml"), folder / "answers.csv"


def rows_of(folder, answers):
    sheet, path = saved(folder, answers)
    return read_submissions(path, sheet.paper().questions, None).rows


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_student_and_the_answers(name, tmp_path):
    rows = rows_of(tmp_path, EXPORTS[name])
    assert [(row.student, row.answers) for row in rows] == [("Ada", {"1a": "p^{2}", "1b": "3"})]


def test_a_second_answer_is_a_second_attempt(tmp_path):
    rows = rows_of(tmp_path, "name,question,answer\nAda,1a,1\nBen,1b,(2,3)\nAda,1a,4\nAda,1b,5")
    found = [(row.student, row.line, *row.answers.values()) for row in rows]
    assert found == [("Ada", 2, "1", "5"), ("Ben", 3, "", "(2,3)"), ("Ada", 4, "4", "")]


def test_a_comma_that_pushes_a_blank_answer_along_is_noticed(tmp_path):
    rows = rows_of(tmp_path, "name,1a,1b\nAda,1,2\nBen,1,\nCy,0,5,")
    assert [row.misaligned for row in rows] == [False, False, True]


def test_a_decimal_comma_costs_no_marks(tmp_path):
    (script,) = sc.mark(*saved(tmp_path, "name;1a;1b\nAda;0,5;0,6")).scripts
    assert [mark.verdict.kind for mark in script.marks.values()] == ["undecided", "unreadable"]


def test_every_sheet_with_the_same_header_is_marked(tmp_path):
    book = openpyxl.Workbook()
    for group, rows in enumerate([[["Ada", 1, 2]], [["Ben", 3, 4], ["Cy", 5, 6]], []]):
        page = book.create_sheet() if group else book.active
        for row in [[f"Group {group}"], ["name", "1a", "1b"], *rows] if rows else [["mean", "sd"], [1, 2]]:
            page.append(row)
    book.save(tmp_path / "answers.xlsx")
    rows = read_submissions(tmp_path / "answers.xlsx", saved(tmp_path, "")[0].paper().questions, None).rows
    assert [row.student for row in rows] == ["Ada", "Ben", "Cy"]
