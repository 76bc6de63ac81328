"""The headings and extra lines of forms tools and course sites."""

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


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_student_and_the_answers(name, tmp_path):
    (tmp_path / "sheet.toml").write_text("[[problem]]\n" + "[[problem.question]]\nanswer = '1'\n" * 2)
    (tmp_path / "answers.csv").write_text(EXPORTS[name])
    questions = sc.read_sheet(tmp_path / "sheet.toml").paper().questions
    rows = read_submissions(tmp_path / "answers.csv", questions, None).rows
    assert [(row.student, row.answers) for row in rows] == [("Ada", {"1a": "p^{2}", "1b": "3"})]
