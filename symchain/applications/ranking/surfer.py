"""The random surfer, whose stationary law is PageRank."""

from collections.abc import Hashable, Mapping
from itertools import pairwise
from typing import Any

from symchain import limits
from symchain.algebra.fields import RATIONALS
from symchain.algebra.graphs import Graph
from symchain.algebra.linear import weighted_sum
from symchain.algebra.numbers import Rational, rational
from symchain.algebra.values import read_digits
from symchain.applications.ranking.links import Links, read_links
from symchain.applications.ranking.power import power_method
from symchain.caching import cached_property
from symchain.chains.approximation import on_balls
from symchain.chains.kernel import Kernel, Law
from symchain.chains.reading import Reading, Row, single
from symchain.errors import ModelError, NoAnswerError
from symchain.modelling import Specified, heavy_query
from symchain.render.labels import listing, quoted
from symchain.results import Index, Vector

_MOST_PAGES_SOLVED_FOR_DIGITS = 60  # which takes less time than importing SciPy
_HIGHEST_DAMPING_WORTH_ITERATING = Rational(999, 1000)
_SYMBOLIC_COST = 10


def _are_pages(pages: Index, given: Any) -> bool:
    """Whether this list names pages, and cannot be meant as a number for each."""
    if not isinstance(given, list) or not given or not all(x in pages for x in given):
        return False
    return len(given) != len(pages) or any(
        isinstance(x, tuple) or (isinstance(x, str) and rational(x) is None) for x in given
    )


def _preferences(pages: Index, personalization: Any) -> dict[int, Any] | None:
    if personalization is None:
        return None
    if hasattr(personalization, "items"):
        return pages.keyed(personalization)
    if (
        isinstance(personalization, set | frozenset | str)
        or personalization in pages
        or _are_pages(pages, personalization)
    ):
        return dict.fromkeys(pages.positions(personalization), 1)
    if not hasattr(personalization, "__len__") or len(personalization) != len(pages):
        raise ModelError(f"Give the personalization as {{page: weight}}, a set of pages, or {len(pages)} weights.")
    return dict(enumerate(personalization))


def _normalised(weights: Law) -> Law:
    total = sum(weights.values())
    return {j: weight / total for j, weight in weights.items()}


class Surfer(Specified):
    """Every jump passes through one further state, the last, so that the chain is as sparse as the links."""

    def __init__(
        self,
        pages: tuple[Hashable, ...],
        links: list[dict[int, Any]],
        damping: Any,
        preferences: Mapping[int, Any],
        assume: Any = None,
    ) -> None:
        def naming(i: int) -> Any:
            return lambda j: f"the weight of the link from {quoted(pages[i])} to {quoted(pages[j])}"

        reading = Reading(
            [
                *(Row("weights", row, naming(i)) for i, row in enumerate(links)),
                Row("weights", preferences, lambda j: f"the personalization of {quoted(pages[j])}"),
                single("share", damping, "the damping factor"),
            ],
            assume,
        )
        self.pages, size = Index(pages), len(pages)
        *self.links, self.jump = map(_normalised, reading.rows[: size + 1])
        if not self.jump:
            raise ModelError("The personalization is 0 for every page. Give at least one a positive weight.")
        self.damping = reading.element(size + 1)
        given = {
            "pages": pages,
            "links": [reading.values(i) for i in range(size)],
            "damping": reading.value(size + 1),
            "preferences": reading.values(size),
        }
        self._specify(given, reading.assumed, reading.region, reading.edges)

    @cached_property
    def kernel(self) -> Kernel:
        region, hub = self._region, len(self.pages)
        bored = 1 - self.damping

        def moves(i: int, row: Law) -> Law:
            followed = weighted_sum([(self.damping, row)] if self.damping else [])
            followed.pop(i, None)
            return followed | ({hub: region.field.one} if not row else {hub: bored} if bored else {})

        rows = [*(moves(i, row) for i, row in enumerate(self.links)), self.jump]
        return Kernel(Index([*self.pages.labels, object()]), region, rows, discrete=True)

    def _on_balls(self, digits: int) -> "Surfer":
        return self._with(kernel=on_balls(self.kernel, digits))

    def latex(self) -> str:
        return self.pagerank().latex()

    @heavy_query
    def pagerank(self) -> Vector:
        kernel, hub = self.kernel, len(self.pages)
        if len(kernel.closed) > 1:
            groups = (listing(kernel.labels(i for i in members if i != hub)) for members in kernel.closed[:2])
            raise NoAnswerError(
                "With damping 1 the ranking is not unique: the surfer never leaves {%s}, nor {%s}. "  # noqa: UP031
                "Use a damping factor below 1." % tuple(groups)
            )
        (members,) = kernel.closed
        weights = dict(zip(members, kernel.laplacian.balance(members)[0]))
        weights.pop(hub, None)
        total, field = sum(weights.values()), kernel.field
        return kernel.vector(lambda i: field.fraction(weights[i], total) if i in weights else field.zero, range(hub))


def surfer(links: Links, damping: Any, personalization: Any, assume: Any) -> Surfer:
    preferences = _preferences(links.pages, personalization)
    everywhere = dict.fromkeys(range(len(links.pages)), 1)
    return Surfer(links.pages.labels, links.rows(), damping, everywhere if preferences is None else preferences, assume)


def _linked_pages(links: Links) -> int:
    """The size of the largest set of pages that all lead to each other, which is what an exact solve costs."""
    rows = [links.targets[a:b] for a, b in pairwise(links.starts)]
    return max(map(len, Graph(rows).components()))


def pagerank(
    links: Any, damping: Any = "0.85", personalization: Any = None, digits: int | None = None, assume: Any = None
) -> Vector:
    """The long-run share of time on each page, of a surfer who follows a link with probability `damping`, else jumps.

    `links` is `{page: [pages]}`, `{page: {page: weight}}`, pairs `(from, to)`, a NetworkX graph or an adjacency matrix.
    A jump lands on a uniform page, or by the weights of `personalization`; from a page without links the surfer always
    jumps. With `digits`, the ranks are floats that are proved right to so many digits, by the sparse power method.

    >>> pagerank({"a": ["b"], "b": []}, damping="d").tolist()
    [1/(d + 2), (d + 1)/(d + 2)]
    """
    web = read_links(links)
    digits = None if digits is None else read_digits(digits)
    if digits and len(web.pages) > _MOST_PAGES_SOLVED_FOR_DIGITS:
        reading = Reading([single("share", damping, "the damping factor")])
        share, is_large = reading.element(0), len(web.pages) > limits.exact_pages
        if reading.region.field is RATIONALS and share < (1 if is_large else _HIGHEST_DAMPING_WORTH_ITERATING):
            ranks = power_method(web, share, _preferences(web.pages, personalization), digits)
            if ranks is not None:
                return ranks
    what, mend = "The number of pages that all lead to each other", "Give digits, and a fraction below 1 for damping"
    limits.check("exact_pages", linked := _linked_pages(web), what, mend)
    model = surfer(web, damping, personalization, assume)
    if model._region.field is not RATIONALS and not digits:
        limits.check("exact_pages", _SYMBOLIC_COST * linked, f"With symbols, ten times t{what[1:]}", mend)
    return (model.numeric(digits) if digits else model).pagerank()
