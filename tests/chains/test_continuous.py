import pickle

import pytest
import sympy
from hypothesis import given
from sympy import Rational, eye

import symchain as sc
from tests.strategies import matrices

a, b, t = sympy.symbols("a b t")
LINE = sc.ContinuousChain([["-a", "a", 0], ["b", "-a-b", "a"], [0, "b", "-b"]])


def test_every_form_gives_the_same_chain():
    assert sc.ContinuousChain({0: {1: "a"}, 1: {0: "b", 2: "a"}, 2: {1: "b"}}) == LINE
    assert sc.ContinuousChain.from_rule(0, lambda i: {i + 1: "a" if i < 2 else 0, i - 1: "b" if i else 0}) == LINE
    assert sc.ContinuousChain("[0 a 0; b 0 a; 0 b 0]", normalize=True) == LINE
    assert sc.ContinuousChain.from_jump_chain(LINE.jump_chain(), LINE.holding_rates()) == LINE
    assert pickle.loads(pickle.dumps(LINE)) == LINE
    assert sc.ContinuousChain(
        [[-1 / 3 - 0.1234567890123456, 1 / 3, 0.1234567890123456], [0, 0, 0], [0, 0, 0]]
    ).absorbing_states() == [1, 2]


@given(matrices())
def test_it_agrees_with_its_uniformised_and_jump_chains(P):
    chain = sc.ContinuousChain(5 * (P - eye(P.rows)))
    steps, jumps = chain.uniformized(5), chain.jump_chain()
    assert steps == sc.MarkovChain(P)
    assert chain.limiting_matrix() == steps.time_average_matrix()
    assert chain.hitting_probability(0) == jumps.hitting_probability(0)
    assert chain.mean_hitting_time(0) == [time / 5 for time in steps.mean_hitting_time(0)]
    assert chain.group_inverse().to_sympy() == steps.group_inverse().to_sympy() / 5
    for i, rate in chain.holding_rates().items():
        assert chain.return_probability(i) == jumps.return_probability(i)
        if rate:
            onward = jumps.matrix.row(i).items()
            assert chain.mean_return_time(i) == 1 / rate + sum(
                x * chain.mean_hitting_time(i, j) for j, x in onward if x
            )


def test_the_asymptotic_variance_is_twice_the_integrated_covariance():
    chain = sc.ContinuousChain([[-1, 1, 0], [2, -5, 3], [0, 4, -4]])
    share = chain.stationary_distribution()[0]
    covariance = sympy.expand(share * (chain.transition_matrix("t")[0, 0] - share))
    assert sympy.simplify(2 * sympy.integrate(covariance, (t, 0, sympy.oo)) - chain.asymptotic_variance({0: 1})) == 0


def test_the_transition_matrix_solves_both_sets_of_equations():
    P = LINE.transition_matrix("t")
    solution = {sympy.Function(f"P_{i}_{j}")(t): P[i, j] for i in range(3) for j in range(3)}
    assert len(LINE.forward_equations()) == 9 == 3 * len(LINE.backward_equations(end=1))
    for equation in (*LINE.forward_equations(), *LINE.backward_equations()):
        assert abs((equation.lhs - equation.rhs).xreplace(solution).doit().subs({a: 2, b: 3, t: 1}).evalf(30)) < 1e-25
    assert LINE.forward_equations(0).latex().splitlines()[1].startswith("P_{00}'(t) &= ")


def test_uniformisation_rates():
    assert LINE.uniformized().matrix[1, 1] == 0
    assert sc.pretty(LINE.uniformized("nu").assumptions) == "a > 0 and a + b < ν and b > 0"
    assert LINE.uniformized("2(a + b)").subs(a=1, b=1).matrix[0, 0] == Rational(3, 4)
    with pytest.raises(sc.ModelError, match="at least the holding rate"):
        LINE.uniformized(1)


@pytest.mark.parametrize(
    ("Q", "words"),
    [
        ([[-1, 1], [2, -3]], "'busy' sums to -1, not 0.*must be -2"),
        ([[-1, 1], [-2, 2]], "from 'busy' to 'idle' is -2"),
        ([[0.5, 0.5], [1, 0]], "use MarkovChain"),
        ([[-1, 2], [1, -2]], "by_column"),
    ],
)
def test_bad_generators(Q, words):
    with pytest.raises(sc.ModelError, match=words):
        sc.ContinuousChain(Q, ["idle", "busy"])


def test_simulation():
    chain = sc.ContinuousChain([[-1, 1], [3, -3]])
    path = chain.simulate(5000, 0, seed=2)
    assert path == chain.simulate(5000, 0, seed=2)
    assert path[0] == (0, 0)
    ends = [*(time for time, _ in path[1:]), 5000]
    assert sum(end - time for (time, state), end in zip(path, ends) if state == 0) == pytest.approx(3750, rel=0.03)
    assert [state for _, state in sc.ContinuousChain({0: {1: 1}}).simulate(100, 0, seed=1)] == [0, 1]


@pytest.mark.parametrize("ending", [".csv", ".json", ".drn"])
def test_files(tmp_path, ending):
    for chain in (LINE, LINE.make_absorbing(2).subs(a=1, b="1/2"), sc.ContinuousChain([[0]])):
        chain.write(tmp_path / f"chain{ending}")
        assert sc.read(tmp_path / f"chain{ending}") == chain


@pytest.mark.parametrize("text", ["-a,a,0\nb,-a-b,a\n0,b,-b", "from,to,rate\n0,1,a\n1,0,b\n1,2,a\n2,1,b"])
def test_a_generator_is_recognised(tmp_path, text):
    (tmp_path / "chain.csv").write_text(text)
    assert sc.read(tmp_path / "chain.csv") == LINE
