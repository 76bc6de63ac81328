"""Everything worth knowing about a chain, as a document and as data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.chains.kernel import Kernel
from symchain.chains.structure import class_kind, class_label, phases
from symchain.errors import NoAnswerError
from symchain.render.documents import Block, Document, Heading, Line
from symchain.render.labels import label_text, listing
from symchain.render.printers import as_text
from symchain.results.labelled import MOST_COLUMNS_SHOWN, MOST_ROWS_SHOWN

_MOST_STATES_FOR_SPECTRUM = 10
_MOST_STATES_FOR_VECTORS = 1_000  # a larger chain is reported from one start


@dataclass(frozen=True, repr=False)
class Summary(Document):
    facts: dict[str, Any]
    """The answers by the name of their query."""


class _Report:
    def __init__(self, chain: Any, whole: bool) -> None:
        self.chain, self.whole = chain, whole
        self.kernel: Kernel = chain._kernel
        self.blocks: list[Block] = []
        self.facts: dict[str, Any] = {}

    def ask(self, name: str, question: Callable[[], Any] | None = None) -> Any:
        """The answer, recorded; or None, with the reason on the page."""
        try:
            self.facts[name] = answer = (question or getattr(self.chain, name))()
        except NoAnswerError as error:
            self.blocks.append(Line(str(error)))
            return None
        return answer

    def section(self, title: str, name: str) -> None:
        self.blocks.append(Heading(title))
        if (answer := self.ask(name)) is not None:
            self.blocks.append(answer.grid(self.whole))

    def line(self, words: str, name: str, question: Callable[[], sympy.Expr]) -> None:
        if (value := self.ask(name, question)) is None:
            return
        shown = (
            [value]
            if self.whole or len(as_text(value)) < 400
            else [f"a long {'formula' if value.free_symbols else 'fraction'}"]
        )
        roughly = (
            [" ≈ ", decimal(value, 6)]
            if value.is_number and value.is_finite and not (value.is_Integer or value.is_Float)
            else []
        )
        self.blocks.append(Line(f"{words}: ", *shown, *roughly))

    def fits(self, count: int, most: int) -> bool:
        return self.whole or count <= most

    def structure(self) -> None:
        chain, kernel = self.chain, self.kernel
        kind = "Markov chain" if kernel.discrete else "Continuous-time chain"
        self.blocks.append(Heading(f"{kind} on {kernel.size:,} state{'s' * (kernel.size > 1)}"))
        self.facts |= {"states": chain.states, "assumptions": chain.assumptions}
        if chain.assumptions is not sympy.true:
            self.blocks.append(Line("for ", chain.assumptions))
        if self.fits(kernel.size, MOST_COLUMNS_SHOWN):
            self.blocks.append(self.ask("matrix", lambda: chain.matrix).grid(whole=True))
        self.blocks.append(Heading("Classes"))
        if self.ask("communicating_classes") is not None:
            self.ask("recurrent_classes")
            self.blocks += self._classes()

    def _classes(self) -> Iterator[Line]:
        kernel = self.kernel
        if not self.fits(len(kernel.classes), MOST_ROWS_SHOWN):
            absorbing = sum(len(members) == 1 for members in kernel.closed)
            yield Line(f"{len(kernel.classes):,} classes, of which {len(kernel.closed):,} are recurrent")
            yield Line(f"{absorbing:,} absorbing and {len(kernel.transient):,} transient states")
            return
        for members in kernel.classes:
            names = kernel.labels(members)
            listed = ", ".join(map(label_text, names)) if self.whole else listing(names)
            yield Line(f"{{{listed}}}: {class_kind(kernel, members)}")

    def properties(self) -> None:
        self.blocks.append(Heading("Properties"))
        names = ["is_irreducible", "is_regular", "is_doubly_stochastic", "is_reversible"]
        for name in filter(lambda name: hasattr(self.chain, name), names):
            if (answer := self.ask(name)) is not None:
                verdict = ["yes" if answer else "no"] if isinstance(answer, bool) else ["only if ", answer]
                self.blocks.append(Line(f"{name[3:].replace('_', ' ')}: ", *verdict))

    def in_time(self) -> None:
        """The eigenvalues, where they are short enough to read."""
        kernel, chain = self.kernel, self.chain
        if kernel.size > _MOST_STATES_FOR_SPECTRUM or kernel.size == 1 or not _is_light(kernel):
            return
        values = self.ask("eigenvalues", lambda: [x for x, count in chain.eigenvalues().items() for _ in range(count)])
        if chain._digits is None and any(value.has(sympy.CRootOf, sympy.Tuple) for value in values):
            if kernel.parameters:
                return
            values = [decimal(value, 6) if value.has(sympy.CRootOf, sympy.Tuple) else value for value in values]
        self.blocks += [Heading("Eigenvalues"), Line(*[part for value in values for part in (", ", value)][1:])]

    def absorption(self) -> None:
        kernel = self.kernel
        if self.fits(len(kernel.transient), MOST_COLUMNS_SHOWN):
            self.section("Fundamental matrix", "fundamental_matrix")
        self.section(f"Mean time to {self._goal}", "mean_absorption_time")
        if self.fits(len(kernel.closed), MOST_COLUMNS_SHOWN):
            self.section("Absorption probabilities", "absorption_probabilities")

    def long_run(self) -> None:
        kernel = self.kernel
        larger = [place for place, members in enumerate(kernel.closed) if len(members) > 1]
        if len(kernel.closed) == 1 and larger:
            self.section("Stationary law", "stationary_distribution")
            if phases(kernel, kernel.closed[0])[0] > 1:
                self.blocks.append(Line("It is the long-run share of time, but no limit: the chain is periodic."))
            if not kernel.transient and self.fits(kernel.size, MOST_COLUMNS_SHOWN // 2) and _is_light(kernel):
                self.section("Mean first passage and return times", "mean_first_passage_times")
        elif larger and self.fits(len(larger), MOST_COLUMNS_SHOWN) and (laws := self.ask("stationary_distributions")):
            for place in larger:
                members = kernel.labels(kernel.closed[place])
                self.blocks.append(Heading(f"Stationary law on {{{listing(members)}}}"))
                self.blocks.append(laws[place].select(members).grid(self.whole))

    def from_start(self, start: Any) -> None:
        chain, kernel = self.chain, self.kernel
        self.blocks.append(Heading(f"From the state {label_text(start)}"))
        self.facts["start"] = start
        if kernel.transient:
            question = partial(chain.mean_absorption_time, start)
            self.line(f"mean time to {self._goal}", "mean_absorption_time from start", question)
        ends = {label_text(class_label(kernel, members)): kernel.labels(members) for members in kernel.closed[:11]}
        targets = {name: list(members) for name, members in chain.labels.items() if start not in members}
        for name, members in (targets or (ends if 1 < len(ends) <= 10 else {})).items():
            question = partial(chain.hitting_probability, members, start)
            self.line(f"probability of reaching {name}", f"hitting_probability from start: {name}", question)

    @property
    def _goal(self) -> str:
        return "absorption" if all(len(members) == 1 for members in self.kernel.closed) else "a recurrent class"


def _is_light(kernel: Kernel) -> bool:
    """Whether a whole matrix of answers could be read."""
    return len(kernel.field.generators) * kernel.size <= 12


def summarize(chain: Any, start: Any, whole: bool) -> Summary:
    report = _Report(chain, whole)
    kernel = report.kernel
    if start is not None:
        kernel.states.position(start)
    report.structure()
    report.properties()
    small = report.fits(kernel.size, _MOST_STATES_FOR_VECTORS) and (whole or not chain.labels or kernel.size <= 100)
    if not small:
        report.blocks.append(
            Line("The tables over all states are left out for their size. Ask for the whole summary to see them.")
        )
    if small and kernel.transient:
        report.absorption()
    if small:
        report.long_run()
        report.in_time()
    if start is not None or chain.labels or 0 not in kernel.home:
        initial = kernel.states.positions(list(chain.labels.get("init", ()))) or {0}
        report.from_start(kernel.states.labels[min(initial)] if start is None else start)
    return Summary(report.blocks, report.facts)
