"""PageRank to any number of digits: the power method in floats, with its error bounded in whole numbers.

The ranks are the fixed point of G(x) = d·xS + (1 - d)·v, where S is the stochastic matrix of the links and v the law of
a jump. G contracts by d, so any x lies within |G(x) - x|/(1 - d) of them, in the sum of absolute values. That residual
is computed in integers. Floats only propose the next x, so their rounding has no part in the proof.
"""

import math
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from mpmath.libmp import dps_to_prec

from symchain import limits
from symchain.algebra import numbers
from symchain.algebra.fields import RATIONALS
from symchain.algebra.floats import binary_float
from symchain.applications.ranking.links import Links
from symchain.errors import ModelError, SymchainError
from symchain.results import Vector
from symchain.results.domain import Domain

_BITS_A_ROUND = 46  # what one run in floats can gain
_SPARE_BITS = 7
_MOST_FLOATS_READ_AS_DECIMALS = 10_000
_DIGITS_OF_A_FLOAT = 10  # up to these, a float and the decimal that it stands for give the same ranks


def _whole_weights(given: Sequence[Any], digits: int) -> Any:
    """Python integers in the same ratio, in an array; None unless all are fractions from 0 up."""
    import numpy

    try:
        distinct = set(given)
    except TypeError:
        return None
    many = len(distinct) > _MOST_FLOATS_READ_AS_DECIMALS and digits <= _DIGITS_OF_A_FLOAT
    if many and all(isinstance(x, float) for x in distinct):
        if not numpy.isfinite(floats := numpy.array(given)).all() or floats.min() < 0:
            return None
        mantissas, exponents = numpy.frexp(floats)
        whole = numpy.ldexp(mantissas, 53).astype(numpy.int64).astype(object)
        return whole << (exponents - exponents.min()).astype(object)
    exact: dict[Any, Any] = {x: numbers.rational(x) for x in distinct}
    if any(x is None or x < 0 for x in exact.values()):
        return None
    known = dict(zip(exact, map(int, RATIONALS.integral(exact.values())[0])))
    return numpy.array([known[x] for x in given], dtype=object)


def _group_sums(values: Any, starts: Any) -> Any:
    """The sum of each run of values, where a run may be empty."""
    import numpy

    sums = numpy.zeros(len(starts) - 1, dtype=object)
    filled = starts[1:] > starts[:-1]
    sums[filled] = numpy.add.reduceat(values, starts[:-1][filled])
    return sums


class _Ranks:
    """`units` approximate the ranks times 2**`bits`, and miss them by at most `error` in all."""

    def __init__(self, links: Links, weights: Any, damping: numbers.Rational, jump: Any) -> None:
        import numpy
        from scipy import sparse

        size, starts, targets = len(links.pages), numpy.array(links.starts), numpy.array(links.targets, dtype=int)
        self.top, self.bottom, self.jump, self.jump_total = int(damping.p), int(damping.q), jump, jump.sum()
        totals = numpy.diff(starts).astype(object) if weights is None else _group_sums(weights, starts)
        self.dangling = (totals == 0).astype(bool)
        self.rounding = totals.sum() + size  # each floor in `_residual` loses less than a unit for each unit of weight
        totals[self.dangling] = 1
        self.divisors = totals * self.bottom
        by_target = sparse.csr_array((numpy.arange(len(targets)), targets, starts), (size, size)).tocsc()
        self.sources, self.starts = by_target.indices, by_target.indptr
        self.weights = None if weights is None else weights[by_target.data]
        if self.weights is None:
            shares = (1 / totals).astype(float)[self.sources]
        else:
            shares = (self.weights / totals[self.sources]).astype(float)
        self.inflow = sparse.csr_array((shares * float(self.top / self.bottom), self.sources, self.starts), (size,) * 2)
        self.landing = (jump / self.jump_total).astype(float)
        self.bits, self.units = 0, numpy.zeros(size, dtype=object)
        self.error, self.residual = 1, self.units

    def reached(self) -> Any:
        """Which pages have a positive rank."""
        import numpy
        from scipy import sparse

        found = (self.jump != 0).astype(bool)
        if found.all() or not self.top:
            return found
        linked = numpy.ones(len(self.sources)) if self.weights is None else (self.weights != 0).astype(float)
        graph = sparse.csc_array((linked, self.sources, self.starts), self.inflow.shape).tocsr()
        graph.eliminate_zeros()
        return numpy.isfinite(sparse.csgraph.dijkstra(graph, indices=numpy.flatnonzero(found), min_only=True))

    def _landed(self, jumping: int) -> Any:
        return self.jump * jumping // (self.bottom * self.jump_total)

    def _residual(self) -> Any:
        flows = (self.units * self.top // self.divisors)[self.sources]
        followed = _group_sums(flows if self.weights is None else flows * self.weights, self.starts)
        jumping = self.top * self.units[self.dangling].sum() + ((self.bottom - self.top) << self.bits)
        return followed + self._landed(jumping) - self.units

    def _iterated(self, source: Any, gain: int) -> Any:
        """The e with e = source + d·eS, to `gain` bits. Its sum is known, and starting with that saves steps."""
        import numpy

        damping, rest = self.top / self.bottom, (self.bottom - self.top) / self.bottom
        dangling = numpy.flatnonzero(self.dangling)
        guess, enough = source + self.landing * (source.sum() * damping / rest), abs(source).sum() * 2.0**-gain
        for _ in range(math.ceil(gain / rest)):
            better = self.inflow @ guess
            better += source
            better += self.landing * (damping * guess[dangling].sum()) if len(dangling) else 0
            guess, change = better, abs(better - guess).sum()
            if change < enough:
                break
        return guess

    def refine(self, gain: int) -> None:
        """Divide the error by about 2**`gain`."""
        import numpy

        room = self.rounding.bit_length() + (self.bottom // (self.bottom - self.top)).bit_length() + 8
        if not self.bits:
            self.bits = room + 64
            self.residual = self._landed((self.bottom - self.top) << self.bits)  # that of x = 0
        scale = abs(self.residual).sum().bit_length()
        correction = self._iterated((self.residual / (1 << scale)).astype(float), gain)
        more = max(room + 64 - scale, 0)
        limits.check("precision_bits", self.bits + more, "The precision in bits that the least rank needs")
        limits.check("answer_bits", (self.bits + more) * len(self.units), "The size in bits of the ranks")
        places = 61 - math.frexp(abs(correction).max())[1]
        steps = numpy.ldexp(correction, places).astype(numpy.int64).astype(object)
        shift = scale + more - places
        self.units = (self.units << more) + (steps << shift if shift >= 0 else steps >> -shift)
        self.bits += more
        self.residual = self._residual()
        self.error = (abs(self.residual).sum() + self.rounding) * self.bottom // (self.bottom - self.top) + 1


def power_method(
    links: Links, damping: numbers.Rational, preferences: Mapping[int, Any] | None, digits: int
) -> Vector | None:
    """None if a weight is no fraction from 0 up, which the exact method then handles or reports."""
    try:
        import numpy
        import scipy.sparse.csgraph  # noqa: F401
    except ImportError:
        raise SymchainError('The power method needs SciPy. Install it, or symchain with the extra "sparse".') from None

    size = len(links.pages)
    mend = "Use a damping factor further from 1"
    limits.check("iterations", _BITS_A_ROUND / float(1 - damping), "The number of steps that may be needed", mend)
    weights = _whole_weights(links.weights, digits) if links.weights else None
    liked = [1] * size if preferences is None else [preferences.get(i, 0) for i in range(size)]
    jump = _whole_weights(liked, digits)
    if jump is None or (weights is None and links.weights) or not jump.any():
        if size > limits.exact_pages:
            raise ModelError(
                "The power method needs a fraction or decimal from 0 up for each weight, and a personalization that "
                "is not all 0. Correct those that are negative or formulas."
            )
        return None
    ranks, lock = _Ranks(links, weights, damping, jump), threading.Lock()
    reached, precision = ranks.reached().tolist(), dps_to_prec(digits)
    wanted = precision + _SPARE_BITS

    def refined(least: Any) -> None:
        """Until the error is small beside the fraction `least()`, in the present units."""
        while (lacking := ranks.error.bit_length() + wanted + 1 - max(least(), 0).bit_length()) > 0:
            ranks.refine(min(lacking + 2 * _SPARE_BITS, _BITS_A_ROUND) if ranks.bits else _BITS_A_ROUND)

    def entry(i: int) -> sympy.Expr:
        if not reached[i]:
            return sympy.Float(0)
        with lock:  # a rank far below the others is refined only if it is read
            if ranks.units[i] >> wanted < ranks.error:
                refined(lambda: ranks.units[i])
            units, bits = ranks.units[i], ranks.bits
        return binary_float(units, -bits, digits)

    liked_pages = numpy.flatnonzero(jump)
    refined(lambda: ranks.units[liked_pages].min())
    return Vector.lazy(links.pages, entry, Domain(in_field=False))
