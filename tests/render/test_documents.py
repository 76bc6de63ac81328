import re
from xml.etree import ElementTree

import pytest
import sympy

import symchain as sc
from symchain.render.documents import Document, Heading, Line, Table
from tests.solutions.truth import assert_fits, needs_tex

HOSTILE = [r"\input{x} 100% a_b #1 & $y$ ~^", "<img src=x onerror=y> *z* [a](b)", "αβ Ж 日本 e\u0308"]
CHAIN = sc.MarkovChain([[0, "p", "1 - p"], ["1/3", "1/3", "1/3"], [0, 0, 1]], states=HOSTILE)


def page():
    solution = sc.explain(CHAIN.absorption_probabilities)
    return Document([Heading(HOSTILE[0]), Line(HOSTILE[1]), Table(HOSTILE, [HOSTILE]), *solution.blocks])


def test_html_is_well_formed_and_has_no_element_of_the_users():
    root = ElementTree.fromstring(f"<body>{page().html()}</body>")
    tags = {element.tag.rpartition("}")[2] for element in root.iter()}
    assert {"math", "mtable", "mfrac"} <= tags
    assert "img" not in tags
    assert not re.search('<script|<link|src="', page().html(document=True))


def test_markdown_escapes_what_would_be_markup():
    assert r"\<img src=x onerror=y\> \*z\* \[a\](b)" in page().markdown()
    assert "<img" not in page().markdown().replace(r"\<img", "")


@needs_tex
def test_text_stays_text_in_latex():
    assert r"\input" not in page().latex()
    assert_fits(page())


@needs_tex
def test_nothing_runs_off_the_page():
    dense = sc.MarkovChain([[(i * j) % 7 + 1 for j in range(14)] for i in range(14)], normalize=True)
    wide = [
        dense.transition_matrix(2),
        sc.models.ehrenfest(70).stationary_distribution(),
        sc.models.gamblers_ruin(31, "p").hitting_probability(31, 7),
        sc.MarkovChain("[1/3 2/3; 3/7 4/7]").transition_matrix(150),
        sc.MarkovChain([[0, "p", "1 - p"], ["1 - p", 0, "p"], ["p", "1 - p", 0]]).transition_matrix("n"),
        sympy.Integer(7) ** 900,
    ]
    bodies = (sc.latex(value, document=True).split(r"\begin{document}") for value in wide)
    preambles, pages = zip(*bodies)
    text = "".join(body.removesuffix(r"\end{document}") for body in pages)
    assert_fits(rf"{preambles[0]}\begin{{document}}{text}\[{sc.latex(wide[2])}\]\end{{document}}")


def test_a_long_formula_is_broken_without_loss():
    p = sympy.Symbol("p")
    latex = sc.latex(sum((k + 2) * p**k for k in range(40)))
    assert latex.count("\\\\") > 2
    assert re.findall(r"(\d+) p", latex) == [str(k + 2) for k in range(1, 40)]


def test_names_for_long_parts_clash_with_no_others():
    chain = sc.ContinuousChain({"new": {"worn": "lambda"}, "worn": {"new": 1, "dead": "mu"}})
    latex = sc.explain(chain.transition_matrix, "t").latex()
    assert r"\sqrt{B_{1}}" in latex
    assert r"\sqrt{A_{1}}" not in latex


def test_a_pdf_without_tex_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(sc.SymchainError, match="texlive-latex-base"):
        page().pdf()
