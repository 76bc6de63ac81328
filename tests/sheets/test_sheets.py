import random
import tomllib
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from symchain.render.documents import Document
from symchain.sheets import Sheet, pages
from symchain.sheets.wording import paragraphs
from tests.solutions.truth import assert_fits, needs_tex

EXAMPLES = Path(__file__).parents[2] / "examples"
TWO_STATES = 'states = ["dry", "wet"]\nmatrix = "[1-a a; 1/2 1/2]"\n'
R = sympy.Rational


@pytest.fixture
def sheet(tmp_path):
    def read(text):
        (tmp_path / "sheet.toml").write_text(text, encoding="utf-8")
        return sc.read_sheet(tmp_path / "sheet.toml")

    return read


def answers(paper):
    return [question.answer for question in paper.questions]


def test_the_example_has_the_answers_of_the_direct_queries():
    chain = sc.MarkovChain([["9/10", "1/10"], ["1/2", "1/2"]], states=["dry", "rainy"])
    assert answers(sc.read_sheet(EXAMPLES / "weather.toml").paper()) == [
        chain.probability({1: "rainy", 3: "dry"}, start="dry"),
        chain.stationary_distribution(),
        chain.distribution("n", "dry")["rainy"],
        (4 + sympy.Symbol("lambda")) / sympy.Symbol("lambda"),
        8,
    ]


@needs_tex
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.name)
def test_each_example_key_fits_its_pages(path):
    assert_fits(pages.document([sc.read_sheet(path).paper("Ada")], "steps"))


def test_each_student_gets_values_of_their_own_and_always_the_same(sheet):
    text = 'vary = { a = ["1/10", "1/5", "3/10", "2/5"] }\ntext = "Rain comes with chance {a}."\n' + TWO_STATES
    problems = sheet(text + '[[question]]\nask = "stationary_distribution"\nentry = "wet"')
    papers = [problems.paper(f"Student {k}", seed=1) for k in range(30)]
    drawn = [R(paper.problems[0].values["a"]) for paper in papers]
    assert len(set(drawn)) == 4
    assert [answers(paper) for paper in papers] == [[a / (a + R(1, 2))] for a in drawn]
    assert all(f"chance {a}." in pages.document([paper], "questions").text() for a, paper in zip(drawn, papers))
    assert drawn != [R(problems.paper(f"Student {k}", seed=2).problems[0].values["a"]) for k in range(30)]
    for k in range(8):
        assert answers(problems.paper(f" ZOE\u0308  {k}", 1)) == answers(problems.paper(f"Zoë {k}", 1))


def test_keys_are_read_as_people_type_them(sheet):
    typed = '\ufeffModel = "Gamblers Ruin"\r\nN = 4\r\np = 0.4\r\n[[Questions]]\r\nAsk = "Hitting probability"\r\n'
    (question,) = sheet(typed + 'Target = "4"\r\nfrom = 2\r\nmarks = "2"').paper().questions
    assert (question.answer, question.points) == (R(4, 13), 2)


def test_a_matrix_may_come_from_a_file_beside_the_sheet(sheet, tmp_path):
    (tmp_path / "m.csv").write_text(",a,b\na,0,1\nb,1/2,1/2\n")
    assert answers(sheet('file = "m.csv"\n[[question]]\nask = "mean_return_time"\nstate = "a"').paper()) == [3]


def test_an_answer_that_does_not_exist_is_an_answer(sheet):
    paper = sheet('matrix = "[0 1; 1 0]"\n[[question]]\nask = "limiting_matrix"').paper()
    assert isinstance(paper.questions[0].refusal, sc.NoAnswerError)
    assert "the limit does not exist" in " ".join(pages.document([paper], "steps").text().split())


def test_a_key_quotes_what_an_earlier_question_found(sheet):
    asked = '[[question]]\nask = "stationary_distribution"\n[[question]]\nask = "mean_return_time"\nstate = "dry"\n'
    other = '[[question]]\nask = "kemeny_constant"\nset = { a = "1/4" }'
    text = pages.document([sheet(TWO_STATES + asked + other).paper()], "steps").text()
    assert (text.count("The balance equations"), text.count("As found for Question 1a")) == (2, 1)


def test_the_questions_alone_give_nothing_away():
    handout = pages.document([sc.read_sheet(EXAMPLES / "two_heads.toml").paper()], "questions")
    assert "absorbing" not in handout.html()
    assert "Answer" not in handout.text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[question]]\nask = "stationary_distrbution"', 'Question 1: .*Did you mean "stationary_distribution"'),
        ('[[question]]\nask = "mean_return_time"\nstat = "dry"', 'Did you mean "state"'),
        ('[[question]]\nask = "mean_return_time"', 'needs "state"'),
        ('[[question]]\nask = "mean_return_time"\nstate = "snow"', "Question 1: .*snow"),
        ('[[question]]\nask = "period"\npionts = 2', 'Did you mean "points"'),
        ('[[question]]\nask = "period"\npoints = -1', "0 or more"),
        ('[[question]]\ntext = "Why?"', "does not say what to work out"),
        ('[[question]]\nask = "write"\npath = "x.csv"', 'no question "write"'),
        ('[[question]]\nask = "__class__"', "no question"),
        ('[[question]]\nask = "period"\nthen = "bit_length"', "Nothing more can be asked"),
        ('[[question]]\nask = "period"\nset = { b = 1 }', "b"),
        ('asume = "a < 1/2"\n[[question]]\nask = "period"', 'Did you mean "assume"'),
        ('vary = { a = [] }\n[[question]]\nask = "period"', "is empty"),
        ('vary = { a = [2] }\n[[question]]\nask = "period"', "Problem 1: At a = 2"),
        ('text = "$\\lambda$"\n[[question]]\nask = "period"', "single quotes"),
        ('version = 2\n[[question]]\nask = "period"', "Upgrade"),
    ],
)
def test_a_mistake_is_named_with_its_place(sheet, text, message):
    with pytest.raises(sc.SymchainError, match=message):
        pages.document([sheet(TWO_STATES + text).paper()])


def test_wording_takes_simple_mathematics_and_leaves_the_rest_as_text():
    text = r"Pay $5 or $6. Find $\Pr(X_n = {k})$, \(\dfrac12\) and $\input{secret}$."
    page = Document(paragraphs(text, {"k": 3}))
    assert page.text() == r"Pay $5 or $6. Find Pr(Xₙ = 3), 1/2 and $\input{secret}$."
    assert r"\input" not in page.latex()


PIECES = [*"${}^_'&#%~x1 (", r"\frac", r"\sqrt", r"\text", r"\hat", r"\left", r"\\", r"\def", r"\lambda", "λ", "²"]
TOML_VALUES = ["1", "-1", "0.5", '"dry"', '""', "[]", '["dry", 1]', "[[1]]", "{}", "{ dry = 1 }", "true", "2020-01-01"]
KEYS = [
    "start",
    "target",
    "avoid",
    "entry",
    "then",
    "set",
    "points",
    "text",
    "name",
    "answer",
    "time",
    "reward",
    "event",
]


@needs_tex
def test_any_wording_compiles():
    source = random.Random(1)
    texts = (f"a ${''.join(source.choices(PIECES, k=source.randint(1, 5)))}$ b" for _ in range(1500))
    page = Document([line for text in texts for line in paragraphs(text, {})])
    assert_fits(page)
    assert page.html().count("<math") > 100


@settings(max_examples=10 * settings().max_examples)
@given(
    st.sampled_from(["hitting_probability", "distribution", "long_run_average", "probability", "first_passage"]),
    st.dictionaries(st.sampled_from(KEYS), st.sampled_from(TOML_VALUES), max_size=3),
)
def test_any_values_give_an_answer_or_a_message(ask, values):
    text = TWO_STATES + f'[[question]]\nask = "{ask}"\n' + "".join(f"{key} = {x}\n" for key, x in values.items())
    try:
        assert "Question" in pages.document([Sheet(tomllib.loads(text), EXAMPLES).paper()], "steps").text()
    except sc.SymchainError as error:
        assert "Question" in str(error)
