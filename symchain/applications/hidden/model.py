"""The hidden Markov model, and the questions that it answers."""

from collections import Counter, deque
from collections.abc import Hashable, Sequence
from functools import cache, lru_cache, partial
from itertools import islice, pairwise
from math import prod
from operator import attrgetter
from typing import Any, Self

import sympy

from symchain import limits
from symchain.algebra import balls
from symchain.algebra.fields import Element
from symchain.algebra.linear import weighted_sum
from symchain.algebra.powers import advanced
from symchain.algebra.values import read_count, read_values
from symchain.applications.hidden.learning import Tables, reestimated, rounded_estimates
from symchain.applications.hidden.reading import (
    read_emissions,
    read_initial,
    read_observations,
    read_sequences,
    spelled,
)
from symchain.applications.hidden.results import Decoding, Laws, Run, traced
from symchain.applications.hidden.shares import Entry, shares
from symchain.applications.hidden.trellis import MISSING, Column, Trellis, is_nothing
from symchain.applications.hidden.viterbi import best_pointers, path_count
from symchain.applications.sequences import several
from symchain.caching import cached_property
from symchain.chains import MarkovChain
from symchain.chains.absorption import final_classes
from symchain.chains.approximation import on_balls
from symchain.chains.base import ChainBase, Origin, check_edges
from symchain.chains.kernel import Kernel, Law
from symchain.chains.reading import Reading, carried, surviving
from symchain.chains.simulation import chooser, seeded, walk
from symchain.errors import ModelError, NoAnswerError, require_numbers
from symchain.modelling import Specified, heavy_query, query
from symchain.render.labels import quoted
from symchain.results import Index, Matrix, Vector
from symchain.results.domain import Domain
from symchain.results.rounding import NeedsExact, approximated

_SUPPORTS_REMEMBERED = 1_024


class HiddenMarkovModel(Specified):
    """A chain that is seen only through what its states emit: `emissions` is `{state: {symbol: probability}}`.

    `initial` is the state that emits first, at time 0, or its law. Observations are a list of symbols, or text with a
    letter or a word for each. None stands for one that was not made.

    >>> weather = MarkovChain({"rain": {"rain": "0.7", "sun": "0.3"}, "sun": {"rain": "0.3", "sun": "0.7"}})
    >>> umbrella = {"rain": {"U": "0.9", "N": "0.1"}, "sun": {"U": "0.2", "N": "0.8"}}
    >>> HiddenMarkovModel(weather, umbrella, ["1/2", "1/2"]).filter("UU")[1]["rain"]
    621/703
    """

    def __init__(self, chain: Any, emissions: Any, initial: Any, assume: Any = None) -> None:
        chain = chain if isinstance(chain, ChainBase) else MarkovChain(chain, assume=assume)
        if not isinstance(chain, MarkovChain):
            raise ModelError("The hidden chain moves in steps. Give a MarkovChain, such as transition_matrix(t) makes.")
        self._symbols, rows = read_emissions(chain._kernel, emissions)
        reading = Reading([*rows, read_initial(chain._kernel, initial)], assume, chain._region)
        self._kernel = kernel = carried(chain._kernel, region := reading.region)
        moves = [{j: x for j, x in sorted(row.items()) if not region.is_zero(x)} for row in kernel.rows]
        self._tables = Tables(reading.rows[-1:], moves, reading.rows[:-1])
        states, symbols = kernel.states.labels, self._symbols.labels
        given = {
            "chain": chain._with(_digits=None),
            "emissions": {s: {symbols[k]: x for k, x in reading.values(i).items()} for i, s in enumerate(states)},
            "initial": {states[i]: x for i, x in reading.values(len(rows)).items()},
        }
        self._specify(given, reading.assumed, region, surviving([*chain._edges, *reading.edges], region))
        self._digits = None if self.parameters else chain._digits

    def _on_balls(self, digits: int) -> Self:
        kernel = on_balls(self._kernel, digits)
        tables = Tables(*([kernel.adopted(self._region, row)[1] for row in rows] for rows in self._tables))
        return self._with(_kernel=kernel, _tables=tables, _trellis=tables.trellis(kernel.field, len(self._symbols)))

    @cached_property
    def _trellis(self) -> Trellis:
        return self._tables.trellis(self._kernel.field, len(self._symbols))

    def _shown(self, table: Any) -> Any:
        return table.evalf(self._digits) if self._digits else table.as_written()

    @property
    def states(self) -> list[Hashable]:
        """The hidden states."""
        return list(self._kernel.states.labels)

    @property
    def symbols(self) -> list[Hashable]:
        """What can be observed, in the order met."""
        return list(self._symbols.labels)

    @property
    def chain(self) -> MarkovChain:
        """The chain of the hidden states."""
        if (chain := self._given["chain"])._region.solved == self._region.solved:
            return chain._with(_digits=self._digits)
        return MarkovChain._made(self._kernel, Origin(attrgetter("chain"), (self,)), self._edges, self._digits)

    @property
    def emissions(self) -> Matrix:
        """The probability that each state emits each symbol."""
        rows, zero = self._tables.emissions, self._kernel.field.zero
        return self._shown(self._kernel.matrix(lambda i, k: rows[i].get(k, zero), columns=self._symbols))

    @property
    def initial(self) -> Vector:
        """The law of the state at time 0."""
        return self._shown(self._vector(self._tables.initial[0]))

    def _vector(self, law: Law, index: Index | None = None) -> Vector:
        kernel = self._kernel
        zero, domain = kernel.field.zero, Domain(kernel.region)
        return Vector.lazy(index or kernel.states, lambda i: kernel.value(law.get(i, zero)), domain)

    def _laws(self, count: int, entry: Entry) -> Laws:
        kernel = self._kernel
        return Laws(
            Index(range(count)),
            kernel.states,
            lambda t, i: kernel.value(entry(t, i)),
            Domain(kernel.region, in_field=False),
        )

    def _codes(self, obs: Any) -> list[int]:
        if not (codes := read_observations(self._symbols, obs)):
            raise ModelError("There are no observations. Give at least one.")
        return codes

    def _require_possible(self, codes: Sequence[int]) -> None:
        (initial,), moves, emissions = self._tables

        @lru_cache(_SUPPORTS_REMEMBERED)
        def following(states: frozenset[int], code: int) -> frozenset[int]:
            return frozenset(j for i in states if code == MISSING or code in emissions[i] for j in moves[i])

        possible = frozenset(initial)
        for time, code in enumerate(codes):
            if not (possible := following(possible, code)):
                raise NoAnswerError(
                    f"The observations are impossible: no state that the chain can be in at time {time} emits "
                    f"{quoted(self._symbols.labels[code])}. Correct the data, or give that a positive probability."
                )

    def _forward(self, codes: Sequence[int], kept: int | None = None) -> Sequence[Column]:
        """The last `kept` columns of the pass, or all."""
        columns = list(deque(self._trellis.forward(codes), kept))
        if all(map(is_nothing, columns[-1])):
            self._require_possible(codes)
        return columns

    def _likelihood(self, obs: Any) -> Element:
        field = self._kernel.field
        if not (codes := read_observations(self._symbols, obs)):
            return field.one
        (last,) = deque(self._trellis.forward(codes), 1)
        return field.sum(last) / self._trellis.scale(len(codes), len(codes) - 1)

    @heavy_query
    def likelihood(self, obs: Any) -> sympy.Expr:
        """The probability of the observations.

        >>> HiddenMarkovModel([[0, 1], [1, 0]], [{"H": "p", "T": "1 - p"}, {"H": 1}], 0).likelihood("HHT")
        p*(1 - p)
        """
        return self._kernel.value(self._likelihood(obs))

    @heavy_query
    def log_likelihood(self, obs: Any) -> sympy.Expr:
        """Its natural logarithm, which is -oo for impossible observations.

        >>> HiddenMarkovModel([[1]], [{"H": "1/2", "T": "1/2"}], 0).numeric(8).log_likelihood("HT" * 5000)
        -6931.4718
        """
        kernel = self._kernel
        if is_nothing(value := self._likelihood(obs)):
            return -sympy.oo
        return kernel.value(value.log()) if kernel.field is balls.BALLS else sympy.log(kernel.value(value))

    @heavy_query
    def forward(self, obs: Any) -> Laws:
        """α: for each time, the probability of each state together with the observations up to then.

        >>> HiddenMarkovModel([[0, 1], [1, 0]], [{"H": "p", "T": "1 - p"}, {"H": 1}], 0).forward("TH").tolist()
        [[1 - p, 0], [0, 1 - p]]
        """
        columns, scale = list(self._trellis.forward(self._codes(obs))), self._trellis.scale
        return self._laws(len(columns), lambda t, i: columns[t][i] / scale(t + 1, t))

    @heavy_query
    def backward(self, obs: Any) -> Laws:
        """β: for each time, the probability of the later observations given each state.

        >>> HiddenMarkovModel([[0, 1], [1, 0]], [{"H": "p", "T": "1 - p"}, {"H": 1}], 0).backward("TH").tolist()
        [[1, p], [1, 1]]
        """
        columns, scale = self._trellis.backward(self._codes(obs)), self._trellis.scale
        last = len(columns) - 1
        return self._laws(len(columns), lambda t, i: columns[t][i] / scale(last - t, last - t, started=False))

    @heavy_query
    def filter(self, obs: Any) -> Laws:
        """For each time, the law of the state given the observations up to then.

        >>> HiddenMarkovModel([[1, 0], [0, 1]], [["1/2", "1/2"], [0, 1]], ["1/2", "1/2"]).filter([1, 1]).tolist()
        [[1/3, 2/3], [1/5, 4/5]]
        """
        columns, field = self._forward(self._codes(obs)), self._kernel.field
        total = lru_cache(1)(lambda t: field.sum(columns[t]))
        return self._laws(len(columns), shares(field, self._kernel.size, lambda t, i: columns[t][i], total))

    @heavy_query
    def smooth(self, obs: Any) -> Laws:
        """For each time, the law of the state given all the observations.

        >>> HiddenMarkovModel([[1, 0], [0, 1]], [["1/2", "1/2"], [0, 1]], ["1/2", "1/2"]).smooth([1, 1]).tolist()
        [[1/5, 4/5], [1/5, 4/5]]
        """
        ahead, behind = self._forward(codes := self._codes(obs)), self._trellis.backward(codes)
        field, size = self._kernel.field, self._kernel.size
        total = field.sum(ahead[-1])
        return self._laws(len(codes), shares(field, size, lambda t, i: ahead[t][i] * behind[t][i], lambda _: total))

    def _predicted(self, obs: Any, steps: Any) -> Law:
        field, (last,) = self._kernel.field, self._forward(self._codes(obs), 1)
        total = field.sum(last)
        law = {i: x / total for i, x in enumerate(last) if not is_nothing(x)}
        return advanced([law], self._tables.moves, read_count(steps, "The number of steps"), field)[0]

    @heavy_query
    def predict(self, obs: Any, steps: Any = 1) -> Vector:
        """The law of the state `steps` after the last observation. That may be a symbol.

        >>> HiddenMarkovModel([["1/2", "1/2"], [0, 1]], [{"ok": 1}, {"bad": 1}], 0).predict(["ok"], 2).tolist()
        [1/4, 3/4]
        """
        if read_values([steps])[0].is_number:
            return self._vector(self._predicted(obs, steps))
        if self._kernel.field is balls.BALLS:
            raise NeedsExact
        chain = self.chain._with(_kernel=self._kernel, _digits=None, _edges=[])
        return chain.distribution(steps, self._vector(self._predicted(obs, 0)))

    def _emitted(self, law: Law) -> Vector:
        return self._vector(weighted_sum((x, self._tables.emissions[i]) for i, x in law.items()), self._symbols)

    @heavy_query
    def predict_emission(self, obs: Any, steps: int = 1) -> Vector:
        """The law of the observation `steps` after the last one.

        >>> HiddenMarkovModel([["1/2", "1/2"], [0, 1]], [{"ok": 1}, {"bad": 1}], 0).predict_emission(["ok"])["bad"]
        1/2
        """
        if not read_count(steps, "The number of steps"):
            raise ModelError("The last observation is known. Give 1 or more steps.")
        return self._emitted(self._predicted(obs, steps))

    @heavy_query
    def long_run_emissions(self) -> Vector:
        """The mean share of each symbol among the observations, in the long run.

        >>> HiddenMarkovModel([[0, 1], [1, 0]], [{"H": "p", "T": "1 - p"}, {"H": 1}], 0).long_run_emissions()["T"]
        1/2 - p/2
        """
        return self._emitted(self._long_run())

    def _long_run(self) -> Law:
        kernel = self._kernel
        ends = final_classes(kernel, self._tables.initial[0])
        return {i: x * kernel.law(place)[i] for place, x in ends.items() for i in kernel.closed[place]}

    def _path(self, path: Any) -> list[int]:
        states = self._kernel.states
        return list(map(states.position, spelled(states, several(path)[0])))

    def _joint(self, path: Sequence[int], codes: Sequence[int]) -> sympy.Expr:
        (initial,), moves, emissions = self._tables
        factors = [moves[i].get(j, 0) ** count for (i, j), count in Counter(pairwise(path)).items()]
        factors += [emissions[i].get(k, 0) ** n for (i, k), n in Counter(zip(path, codes)).items() if k != MISSING]
        return self._kernel.value(prod(factors, start=self._kernel.field.one * initial.get(path[0], 0)))

    @heavy_query
    def joint_probability(self, path: Any, obs: Any) -> sympy.Expr:
        """The probability that the hidden states are `path`, and that they emit the observations.

        >>> HiddenMarkovModel([[0, 1], [1, 0]], [{"H": "p", "T": "1 - p"}, {"H": 1}], 0).joint_probability([0, 1], "TH")
        1 - p
        """
        path, codes = self._path(path), self._codes(obs)
        if len(path) != len(codes):
            raise ModelError(f"There are {len(path)} states for {len(codes)} observations. Give one for each.")
        return self._joint(path, codes)

    @query
    def viterbi(self, obs: Any) -> Decoding:
        """The likeliest `.path` of hidden states, its joint `.probability`, and the `.count` of paths that tie.

        >>> HiddenMarkovModel([["0.9", "0.1"], [0, 1]], [["0.8", "0.2"], ["0.1", "0.9"]], 0).viterbi([0, 1, 1])
        0 → 1 → 1
        joint probability 81/1250
        """
        codes, digits = self._codes(obs), self._digits
        pointers = best_pointers(self._trellis, self._region, codes)
        if not pointers[-1][0]:
            self._require_possible(codes)
        path = next(traced(pointers))
        exactly = partial(self._joint, path, codes)
        joint = (
            approximated(lambda: self._on_balls(digits)._joint(path, codes), exactly, digits) if digits else exactly()
        )
        return Decoding(self._kernel.labels(path), joint, path_count(pointers), self._kernel.states.labels, pointers)

    def _reestimated(self, sequences: Sequence[Sequence[int]], steps: int) -> Tables:
        return reestimated(self._tables, self._kernel.field, len(self._symbols), sequences, steps)

    def baum_welch(self, obs: Any, steps: int = 1) -> Self:
        """The model after so many steps of re-estimation, from one sequence or a list of them.

        No step lowers the likelihood. Exact fractions grow many times longer with each: for more than a few steps, call
        `numeric()` first.

        >>> HiddenMarkovModel([[1]], [{"H": "1/2", "T": "1/2"}], 0).baum_welch("HHT", 1).emissions.tolist()
        [[2/3, 1/3]]
        """
        sequences = tuple(map(self._codes, read_sequences(self._symbols, obs)))
        limits.check("iterations", count := read_count(steps, "The number of steps"), "The number of steps")
        check_edges(self, "baum_welch", lambda model: list(model._learned(sequences, count)._parts().values()))
        return self._learned(sequences, count)

    def _learned(self, sequences: Sequence[Sequence[int]], steps: int) -> Self:
        for codes in sequences:
            self._require_possible(codes)
        if digits := self._digits:
            length, value = sum(map(len, sequences)), lambda x: x
            tables = rounded_estimates(
                lambda: self._on_balls(digits)._reestimated(sequences, steps), length, steps, digits
            )
        else:
            tables, value = self._reestimated(sequences, steps), self._kernel.value
        states, symbols = self._kernel.states.labels, self._symbols.labels
        emissions = [{symbols[k]: value(x) for k, x in row.items()} for row in tables.emissions]
        emissions[0] = dict.fromkeys(symbols, 0) | emissions[0]
        if self.parameters:  # a derived chain, since the region would choke on conditions that say nothing new
            moves = [{j: x for j, x in row.items() if j != i} for i, row in enumerate(tables.moves)]
            kernel = Kernel(self._kernel.states, self._region, moves, discrete=True)
            chain = MarkovChain._made(kernel, Origin(_learned_chain, (self, sequences, steps)), self._edges)
        else:
            chain = MarkovChain(
                {s: {states[j]: value(x) for j, x in row.items()} for s, row in zip(states, tables.moves)}
            )
        initial = {states[i]: value(x) for i, x in tables.initial[0].items()}
        return type(self)(chain, dict(zip(states, emissions)), initial)._with(_digits=self._digits)

    def simulate(self, length: int, seed: Any = None) -> Run:
        """`length` random hidden `.states`, and their `.observations`. Equal seeds give equal runs.

        >>> HiddenMarkovModel([[0, 1], [1, 0]], [{"a": 1}, {"b": 1}], 0).simulate(3)
        Run(states=[0, 1, 0], observations=['a', 'b', 'a'])
        """
        limits.check("path_length", length := read_count(length, "The length"), "The length of the path")
        require_numbers(self.parameters, "A simulation")
        kernel, source = self._kernel, seeded(seed)
        path = list(islice(walk(kernel, self._tables.initial[0], source), length))
        emit = cache(lambda i: chooser(kernel, self._tables.emissions[i], source))
        return Run(kernel.labels(path), [self._symbols.labels[emit(i)()] for i in path])

    def _parts(self) -> dict[str, Matrix | Vector]:
        return {"transitions": self.chain.matrix, "emissions": self.emissions, "initial law": self.initial}

    def __repr__(self) -> str:
        head = f"HiddenMarkovModel on {len(self.states):,} states and {len(self._symbols):,} symbols"
        return "\n".join([head + self._scope_note(), *(f"{words}\n{part!r}" for words, part in self._parts().items())])

    def latex(self) -> str:
        """The transition matrix, the emissions and the initial law, for maths mode."""
        lines = (rf"\text{{{words}}} & {part._latex(whole=False)}" for words, part in self._parts().items())
        return "\n".join([r"\begin{array}{ll}", " \\\\ \\\\\n".join(lines), r"\end{array}"])


def _learned_chain(model: HiddenMarkovModel, sequences: Sequence[Sequence[int]], steps: int) -> MarkovChain:
    return model._learned(sequences, steps).chain
