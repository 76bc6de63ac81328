"""Random chains of every shape, as SymPy matrices."""

import sympy
from hypothesis import strategies as st

p, q = sympy.symbols("p q")
POINTS = [
    {p: sympy.Rational(1, 2), q: sympy.Rational(1, 4)},
    {p: sympy.Rational(1, 3), q: sympy.Rational(1, 3)},
    {p: sympy.Rational(5, 7), q: sympy.Rational(1, 11)},
]
SYMBOLIC_ROWS = {
    2: [[p, 1 - p], [1 - q, q], [p / (1 + p), 1 / (1 + p)], [p * q, 1 - p * q]],
    3: [[p, q, 1 - p - q], [p**2, 2 * p * (1 - p), (1 - p) ** 2], [p / 2, sympy.Rational(1, 2), (1 - p) / 2]],
}


@st.composite
def matrices(draw, symbolic=False, irreducible=False, most=6):
    """Sparse rows make transient states and several classes; a period allows moves to the next layer only."""
    size = draw(st.integers(1, most))
    period = draw(st.sampled_from([d for d in (1, 1, 1, 2, 3) if size % d == 0]))
    layered = size if irreducible else draw(st.integers(0, size // period)) * period
    matrix = sympy.zeros(size)
    for i in range(size):
        choices = [j for j in range(layered) if (j - i - 1) % period == 0] if i < layered else range(size)
        targets = draw(st.lists(st.sampled_from(choices), min_size=1, max_size=3, unique=True))
        if irreducible and (i + 1) % size not in targets:
            targets = [(i + 1) % size, *targets[:2]]
        if symbolic and len(targets) > 1 and draw(st.integers(0, 3)):
            values = draw(st.sampled_from(SYMBOLIC_ROWS[len(targets)]))
        else:
            weights = [draw(st.integers(1, 5)) for _ in targets]
            values = [sympy.Rational(weight, sum(weights)) for weight in weights]
        for j, value in zip(targets, values):
            matrix[i, j] = value
    return matrix


def subsets(size, least=1):
    return st.sets(st.integers(0, size - 1), min_size=least, max_size=2)


def reachable(matrix):
    """For each state the states that it leads to, itself included, by brute force."""
    size = matrix.rows
    reach = [{i} | {j for j in range(size) if matrix[i, j] != 0} for i in range(size)]
    for _ in range(size):
        reach = [set().union(*(reach[j] for j in row)) for row in reach]
    return reach


def at(value, point):
    """An answer of any shape as nested lists of its values at a point."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [at(part, point) for part in value]
    if isinstance(value, bool | sympy.logic.boolalg.Boolean) and not isinstance(value, sympy.Symbol):
        return bool(sympy.sympify(value).xreplace(point))
    return value.xreplace(point) if isinstance(value, sympy.Basic) else value


@st.composite
def awkward_matrices(draw):
    """Lazy paths, cycles and their products: Jordan blocks, zero eigenvalues, and complex pairs that repeat."""

    def piece(size):
        stay = draw(st.sampled_from([0, sympy.Rational(1, 2), sympy.Rational(1, 3)]))
        last = draw(st.integers(0, size - 1))
        shift = sympy.Matrix(size, size, lambda i, j: int(j == (i + 1 if i + 1 < size else last)))
        return stay * sympy.eye(size) + (1 - stay) * shift

    first = piece(draw(st.integers(2, 5)))
    if first.rows > 3:
        return first
    other, half = piece(2), sympy.Rational(1, 2)
    lazy = half * (sympy.kronecker_product(first, sympy.eye(2)) + sympy.kronecker_product(sympy.eye(first.rows), other))
    return draw(st.sampled_from([first, sympy.Matrix(sympy.kronecker_product(first, other)), sympy.Matrix(lazy)]))
