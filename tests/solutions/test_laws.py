import pytest

import symchain as sc
from symchain.render.documents import Document
from tests.solutions.truth import assert_fits, assert_true, needs_tex

LAWS = {
    "geometric": lambda: sc.MarkovChain([["1 - p", "p"], [0, 1]]).first_passage(1, 0),
    "defective": lambda: sc.models.gamblers_ruin(3, "1/3").first_passage(3, 1),
    "phases": lambda: sc.ContinuousChain({0: {1: 2}, 1: {0: 3, 2: 1}}).first_passage(2, 0),
    "listed": lambda: sc.BranchingProcess(["1/4", "1/4", "1/2"]).generation(2),
    "poisson": lambda: sc.PoissonProcess("p").count(0, 2),
    "normal": lambda: sc.BrownianMotion(drift=1).at(2),
    "uniform": lambda: sc.PoissonProcess(2).arrival_time(2, given={(0, 3): 4}),
    "numeric": lambda: sc.MarkovChain([["2/3", "1/3"], [0, 1]]).numeric(8).first_passage(1, 0),
}
QUESTIONS = [("mean",), ("variance",), ("std",), ("moment", 3), ("pmf", 2), ("pdf", 2), ("cdf", 2), ("sf", 2)]


def solutions(law):
    for name, *arguments in QUESTIONS:
        solution = sc.explain(getattr(law, name), *arguments)
        assert solution.refusal is not None or solution.result == getattr(law, name)(*arguments)
        yield solution


@pytest.mark.parametrize("name", LAWS)
def test_every_equation_shown_is_true(name):
    assert sum(assert_true(solution, p="2/7", s="1/20") for solution in solutions(LAWS[name]())) > 8


def test_a_variance_comes_from_the_generating_function():
    text = sc.explain(LAWS["geometric"]().variance).text()
    assert "E[X²] = G''(1) + G'(1) = (2 - p)/p²" in text
    assert "Var(X) = E[X²] - E[X]² = (1 - p)/p²" in text


def test_a_median_is_bracketed():
    solution = sc.explain(LAWS["geometric"]().subs(p="1/5").median)
    assert "P(X ≤ 3) = 61/125 < 1/2" in solution.text()
    assert assert_true(solution) == 3


@needs_tex
def test_they_compile_and_fit():
    assert_fits(Document([x for make in LAWS.values() for solution in solutions(make()) for x in solution.blocks]))
