"""The recursions and pictures that all derivations for a hidden Markov model use."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy

from symchain.applications import HiddenMarkovModel
from symchain.applications.hidden.reading import read_observations
from symchain.applications.hidden.trellis import MISSING
from symchain.render.formulas import equation, plus, times
from symchain.render.names import Name, name, state, words
from symchain.render.trellises import TrellisPicture
from symchain.solutions.applications.figures import Figures, known
from symchain.solutions.derivation import Work

MOST_TIMES, MOST_STATES, _MOST_LINES = 7, 6, 9
_MOST_EXACT_TIMES = 500  # for a numeric model
ALPHA, BETA, DELTA = (rf"\{letter}_{{#0}}(#1)" for letter in ("alpha", "beta", "delta"))
Cell = Callable[[int, int], sympy.Expr]


class Page:
    def __init__(self, work: Work, model: HiddenMarkovModel, obs: Any) -> None:
        self.codes, self.labels = read_observations(model._symbols, obs), model.states
        self.work, self.obs = work, obs
        self.model = model.numeric(work.digits) if work.digits and len(self.codes) > _MOST_EXACT_TIMES else model
        self.last, self.states, self.value = len(self.codes) - 1, range(len(self.labels)), model._kernel.value
        tables = (x for rows in model._tables for row in rows[:20] for x in row.values())
        self.figures = Figures(map(self.value, tables))

    def entry(self, law: Any, key: int) -> Any:
        return self.figures.exact(self.value(law[key])) if key in law else 0

    def move(self, i: int, j: int) -> Any:
        return self.entry(self.model._tables.moves[i], j)

    def emitted(self, time: int, i: int) -> Any:
        return 1 if self.codes[time] == MISSING else self.entry(self.model._tables.emissions[i], self.codes[time])

    def named(self, template: str, cell: Cell, time: int, i: int) -> Name:
        return known(self.work, cell(time, i), template, time, self.labels[i])

    def put(self, template: str, cell: Cell, time: int, i: int) -> Any:
        return self.figures.put(self.work, name(template, time, self.labels[i]), cell(time, i))

    def cells(self, laws: Any) -> Cell:
        return lambda time, i: laws[time, self.labels[i]]

    def worked(self, template: str, cell: Cell, order: Sequence[int], side: Callable[[int, int], Any]) -> None:
        """The recursion at the first of these times."""
        count = max(_MOST_LINES // len(self.states), 2)
        places = [(time, i) for time in order[:count] for i in self.states[:MOST_STATES]]
        self.work.show(
            *(
                equation(
                    self.named(template, cell, *at),
                    *[side(*at)] * (len(self.states) <= 12),
                    *self.figures.ending(cell(*at)),
                )
                for at in places
            )
        )

    def trellis(
        self, cell: Cell, chosen: Callable[[int, int, int], bool] | None = None, path: Sequence[int] = ()
    ) -> None:
        times = range(min(len(self.codes), MOST_TIMES))
        values = [[cell(time, i) for i in self.states[:MOST_STATES]] for time in times]
        if len(self.states) > MOST_STATES or not all(
            x.is_number or (self.figures.is_short(x) and not x.has(sympy.Max)) for xs in values for x in xs
        ):
            return
        part = f" for the first {MOST_TIMES} times" * (len(self.codes) > MOST_TIMES)
        self.work.add(f"The trellis{part} has these values{self.figures.caption(x for xs in values for x in xs)}")
        self.work.add(". A strong arrow comes from the best state before." if chosen else ".")
        symbols = self.model.symbols
        headings = [name("y_{#0} = #1", t, "?" if self.codes[t] == MISSING else symbols[self.codes[t]]) for t in times]
        rows = self.model._tables.moves
        moves = {(t, i, j): bool(chosen and chosen(t, i, j)) for t in times[1:] for i in self.states for j in rows[i]}
        cells = [list(map(self.figures.cell, column)) for column in values]
        self.work.figure(TrellisPicture(list(map(state, self.labels)), headings, cells, moves, set(enumerate(path))))

    def notation(self) -> None:
        self.work.say(*words("Write $X_t$ for the hidden state and $y_t$ for the observation at time "))
        self.work.add(*words(r"$t$, counted from 0; $\nu_i$ for the initial law; and $e_i(y)$"))
        self.work.add(*words(" for the probability that $i$ emits $y$."))
        if MISSING in self.codes:
            self.work.add(*words(" An observation that was not made has $e_i = 1$."))

    def start(self, i: int) -> Any:
        return times(self.entry(self.model._tables.initial[0], i), self.emitted(0, i))

    def forward(self) -> Cell:
        work, alpha = self.work, self.cells(self.model.forward(self.obs))
        self.notation()
        work.say(*words(r"The forward algorithm finds $\alpha_t(j) = P(y_0, \dots, y_t, X_t = j)$ from"))
        work.show(
            name(r"\alpha_0(j) = \nu_j\, e_j(y_0)"), name(r"\alpha_t(j) = e_j(y_t) \sum_i \alpha_{t-1}(i)\, p_{ij}")
        )
        work.add("So")

        def side(time: int, j: int) -> Any:
            if not time:
                return self.start(j)
            arriving = (times(self.put(ALPHA, alpha, time - 1, i), self.move(i, j)) for i in self.states[:12])
            return times(self.emitted(time, j), plus(*arriving))

        self.worked(ALPHA, alpha, range(len(self.codes)), side)
        self.trellis(alpha)
        return alpha

    def backward(self) -> Cell:
        work, beta = self.work, self.cells(self.model.backward(self.obs))
        work.say(
            "The backward algorithm finds ", name(r"\beta_t(i) = P(y_{t+1}, \dots, y_{#0} \mid X_t = i)", self.last)
        )
        work.add(" from ", name(r"\beta_{#0}(i) = 1", self.last), " and")
        work.show(name(r"\beta_t(i) = \sum_j p_{ij}\, e_j(y_{t+1})\, \beta_{t+1}(j)"))

        def side(time: int, i: int) -> Any:
            later = (self.put(BETA, beta, time + 1, j) for j in self.states[:12])
            return plus(*(times(self.move(i, j), self.emitted(time + 1, j), x) for j, x in enumerate(later)))

        if self.last:
            work.add("So")
            self.worked(BETA, beta, range(self.last - 1, -1, -1), side)
            self.trellis(beta)
        return beta

    def total(self, alpha: Cell, time: int) -> Any:
        if len(self.states) > 12:
            return known(self.work, sum(alpha(time, i) for i in self.states), r"\sum_j \alpha_{#0}(j)", time)
        return plus(*(self.put(ALPHA, alpha, time, i) for i in self.states))

    def likelihood(self, alpha: Cell) -> Name:
        value = self.model.likelihood(self.obs)
        quantity = known(self.work, value, "L")
        self.work.say(
            "The likelihood is ", equation(quantity, self.total(alpha, self.last), *self.figures.ending(value)), "."
        )
        return quantity

    def is_refused(self) -> bool:
        if self.work.refusal is not None:
            self.work.deny(
                "The likelihood is 0: the observations are impossible, so nothing can be conditioned on them."
            )
        return self.work.refusal is not None
