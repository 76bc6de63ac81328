import itertools
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symchain as sc
from symchain.render.documents import Document, Figure
from tests.solutions.truth import assert_fits, needs_tex

ODD = ["50% R&D_#1", r"{\x}^~ λ", '<script>"$']
ODD_CHAIN = sc.MarkovChain([[0, "1/2", "1/2"], ["1/3", "1/3", "1/3"], [0, 0, 1]], states=ODD)


def words(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@st.composite
def chains(draw):
    size = draw(st.integers(1, 7))
    weights = st.lists(st.sampled_from([0, 0, 0, 1, 2, "p"]), min_size=size, max_size=size).filter(any)
    return sc.MarkovChain(draw(st.lists(weights, min_size=size, max_size=size)), normalize=True)


@given(chains())
def test_no_label_overlaps_another_or_a_state(chain):
    nodes, curves, labels = chain.diagram()._drawing
    assert len(curves) == sum(entry != 0 for row in chain.matrix for entry in row)
    assert not any(a.meets(b, margin=0) for a, b in itertools.combinations([*nodes, *labels], 2))


def test_a_birth_death_chain_lies_in_a_line_whatever_the_order_of_its_states():
    chain = sc.ContinuousChain({"b": {"a": 1, "c": 2}, "d": {"c": 1}, "a": {"b": 2}, "c": {"b": 1, "d": 2}})
    centres = dict(zip(chain.states, (node.centre for node in chain.diagram()._drawing.nodes)))
    assert {centre.imag for centre in centres.values()} == {0}
    assert "".join(sorted(centres, key=lambda state: centres[state].real)) in ("abcd", "dcba")


def test_svg_marks_the_classes_and_keeps_labels_as_text():
    shown = words(ODD_CHAIN.diagram().svg())
    assert shown[:3] == ODD
    assert shown[-1] == '{<script>"$}: absorbing'


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_labels_as_they_are():
    svg = subprocess.run(["dot", "-Tsvg"], input=ODD_CHAIN.diagram().dot().encode(), capture_output=True, check=True)
    assert set(ODD) <= set(words(svg.stdout))


@needs_tex
def test_tikz_compiles_and_a_long_chain_is_shrunk_to_the_page():
    assert_fits(Document([Figure(chain.diagram()) for chain in (ODD_CHAIN, sc.models.gamblers_ruin(25, "p"))]))


def test_a_large_chain_is_left_to_graphviz():
    diagram = sc.models.ehrenfest(500).diagram()
    assert diagram.dot().count("->") == 1000
    assert diagram._repr_svg_() is None
    with pytest.raises(sc.LimitError, match="Graphviz"):
        diagram.svg()
