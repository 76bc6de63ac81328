import itertools

import numpy
from flint import fmpz_mpoly_ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from symchain.algebra.inequalities import have_solution, inequality

RING = fmpz_mpoly_ctx.get(("x", 3), "lex")
TERMS = (RING.constant(0), *RING.gens())
differences = st.tuples(st.sampled_from(list(itertools.permutations(range(4), 2))), st.integers(-1, 1), st.booleans())


@settings(max_examples=3 * settings().max_examples)
@given(st.lists(differences, min_size=3, max_size=8), st.integers(1, 3))
def test_bounds_on_differences_are_solvable_just_if_a_point_in_quarters_meets_them(bounds, scale):
    quarters = [0, *(numpy.indices([31] * 3) - 15)]
    expected = numpy.all([quarters[i] - quarters[j] + 4 * c >= (not weak) for (i, j), c, weak in bounds], axis=0).any()
    x, y, z = RING.gens()
    skewed = [(TERMS[i] - TERMS[j] + c).compose(scale * x + y, y - 2 * z, x + 3 * z) for (i, j), c, _ in bounds]
    assert have_solution(inequality(f, weak) for f, (_, _, weak) in zip(skewed, bounds)) == expected
