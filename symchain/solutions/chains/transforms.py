"""The chains that are made from another: lumped, merged, split, censored, lazy and product chains."""

from typing import Any

from symchain.algebra.values import read_values
from symchain.chains import MarkovChain
from symchain.chains.kernel import Kernel
from symchain.chains.lumping import Partition, lumpability, read_partition
from symchain.chains.transforms import merging, merging_weights
from symchain.render.formulas import equation, over, plus, times
from symchain.render.names import name, state, words
from symchain.solutions.chains.phrases import PI, entry_letter, is_small, matrix_name, one_state, some, state_set
from symchain.solutions.chains.stationary import class_law
from symchain.solutions.derivation import Work, listed
from symchain.solutions.registry import explains
from symchain.solutions.systems import abridged

_MOST_ROWS, _MOST_BLOCKS = 16, 8


def _weight(kernel: Kernel) -> str:
    return "probability" if kernel.discrete else "rate"


def _conclude(work: Work) -> None:
    kernel = work.result._kernel
    work.region = kernel.region
    work.conclude(name(rf"\tilde{{{matrix_name(kernel).template}}}"), result=work.result.matrix)


def _block_totals(work: Work, kernel: Kernel, parts: Partition) -> None:
    """The test of lumpability, as a table."""
    work.say("The blocks form a Markov chain from every start exactly when the states of each block have the same ")
    work.add(f"{_weight(kernel)} of entering each other block (Kemeny and Snell).")
    names = list(map(state, parts.labels.labels[:_MOST_BLOCKS]))
    rows = []
    for block, members in enumerate(parts.blocks[:_MOST_BLOCKS]):
        for i in members[:_MOST_ROWS]:
            totals = parts.totals(kernel.row(i))
            cells = (kernel.value(totals.get(b, kernel.field.zero)) for b in range(len(names)))
            rows.append([names[block] if i == members[0] else "", one_state(kernel, i), *cells])
    whole = len(rows) == kernel.size <= _MOST_ROWS
    part = "the first rows over the first blocks" if len(parts.blocks) > _MOST_BLOCKS else "the first rows by block"
    work.add(" Adding up each row by block gives" if whole else f" Adding up {part} gives")
    work.table(["block", "state", *names], rows[:_MOST_ROWS], "ll" + "r" * len(names))


@explains(MarkovChain.is_lumpable)
def is_lumpable(work: Work, chain: MarkovChain, partition: Any) -> None:
    kernel = chain._kernel
    parts = read_partition(kernel, partition)
    _block_totals(work, kernel, parts)
    holds, witness = lumpability(kernel, parts)
    if witness is None:
        work.say("Within each block the rows agree. Hence the partition is lumpable.")
        return
    first, second = (parts.totals(kernel.moves[i]).get(witness.into, kernel.field.zero) for i in witness[:2])
    work.say(
        f"The {_weight(kernel)} of entering ", state(parts.labels.labels[witness.into]), " is ", kernel.value(first)
    )
    work.add(" from ", one_state(kernel, witness.first), ", but ", kernel.value(second), " from ")
    work.add(one_state(kernel, witness.second), ". Hence the partition is ")
    work.add(*["not lumpable."] if holds is False else ["lumpable exactly when ", holds, "."])


@explains(MarkovChain.lump)
def lump(work: Work, chain: MarkovChain, partition: Any) -> None:
    _block_totals(work, chain._kernel, read_partition(chain._kernel, partition))
    work.say("Within each block the rows agree, and that common row is the block's own.")
    _conclude(work)


@explains(MarkovChain.coarsest_lumping)
def coarsest_lumping(work: Work, chain: MarkovChain, partition: Any) -> None:
    kernel = chain._kernel
    work.say(
        f"Two states with a different {_weight(kernel)} of entering some other block can share no block of a lumpable "
    )
    work.add("refinement. Parting such states until none are left gives the blocks ")
    blocks = [state_set(kernel, kernel.states.positions(list(block))) for block in work.result[:_MOST_BLOCKS]]
    work.add(*listed([*blocks, *["others"] * (len(work.result) > _MOST_BLOCKS)]), ".")
    _block_totals(work, kernel, read_partition(kernel, list(map(list, work.result))))
    work.say("Within each block the rows agree. Hence this partition is lumpable, and no coarser refinement is.")


@explains(MarkovChain.merge)
def merge(work: Work, chain: MarkovChain, states: Any, label: Any) -> None:
    kernel, letter = chain._kernel, entry_letter(chain._kernel)
    members, labels = sorted(kernel.states.positions(states)), kernel.states.labels
    work.say(
        "A move into ",
        *some(kernel, members, " or "),
        " becomes a move into ",
        state(label),
        ", so those columns add up. ",
    )
    work.add("The new row is the mean of their rows, weighted by the stationary law.")
    if work.refusal is not None:
        work.deny("These states move differently, and no one stationary law weighs them, so that mean is not defined.")
        return
    parts = merging(kernel, members, label)
    weights = merging_weights(kernel, members, parts)
    if len(weights) == 1:
        work.add(
            " Here it is the row of ", one_state(kernel, *weights), ": the others are the same, or have no weight."
        )
    else:
        class_law(work, kernel, kernel.home[min(weights)], normalised=True)
        total = plus(*(PI[labels[i]] for i in weights))
        new, rows = work.result.matrix, {i: parts.totals(kernel.row(i)) for i in weights}

        def entry(b: int) -> Any:
            there = parts.labels.labels[b]
            flow = plus(*(times(kernel.value(row[b]), PI[labels[i]]) for i, row in rows.items() if b in row))
            quantity = work.let(name(rf"\tilde{{{letter.stem}}}_{{#0,#1}}", label, there), new[label, there])
            return equation(quantity, over(flow, total), new[label, there])

        if len(weights) <= _MOST_BLOCKS:
            work.say("So")
            work.show(*(b if b is ... else entry(b) for b in abridged(sorted(set().union(*rows.values())), 6)))
    _conclude(work)


@explains(MarkovChain.split)
def split(work: Work, chain: MarkovChain, state: Any, labels: Any) -> None:
    kernel = chain._kernel
    work.say(
        "Each move into ", one_state(kernel, kernel.states.position(state)), " from another state is shared equally "
    )
    work.add(f"among its {len(work.result) - len(chain) + 1} copies. Each keeps the rest of its row.")
    _conclude(work)


@explains(MarkovChain.make_absorbing)
def make_absorbing(work: Work, chain: MarkovChain, states: Any) -> None:
    kernel = chain._kernel
    work.say(
        "Every move out of ", state_set(kernel, kernel.states.positions(states)), " is removed. The other rows stay."
    )
    _conclude(work)


@explains(MarkovChain.censored)
def censored(work: Work, chain: MarkovChain, states: Any) -> None:
    kernel, whole = chain._kernel, matrix_name(chain._kernel).template
    seen = sorted(kernel.states.positions(states))
    unseen = sorted(kernel.laplacian.graph.descendants(seen).difference(seen))
    work.say("Let ", name("A = #0", state_set(kernel, seen)), " be the states that are watched, and ")
    work.add(name("B = #0", state_set(kernel, unseen)), " the others that they lead to. ")
    if work.refusal is not None:
        work.deny(*words("There is a closed class within $B$, so the chain may never be seen again."))
        return
    inverse = "(I - P_{BB})^{-1}" if kernel.discrete else "(-Q_{BB})^{-1}"
    work.add(*words("The next watched state is reached at once, or after a stay in $B$, which is sure to end:"))
    work.show(name(rf"\tilde{{{whole}}} = {whole}_{{AA}} + {whole}_{{AB}}\, {inverse} {whole}_{{BA}}"))
    if unseen and is_small(kernel):
        visits = kernel.laplacian.solve({i: {} for i in seen}, {j: {j: kernel.field.one} for j in unseen}, unseen)
        stays = kernel.matrix(lambda i, j: visits[i].get(j, kernel.field.zero), unseen, unseen)
        direct, out, back = (
            kernel.matrix(kernel.entry, *pair).as_written() for pair in ((seen, seen), (seen, unseen), (unseen, seen))
        )
        work.add("Here")
        work.show(equation(work.let(name(inverse), stays), stays), end=",")
        work.add("so")
        work.show(
            equation(
                work.let(name(rf"\tilde{{{whole}}}"), work.result.matrix),
                plus(direct, times(out, stays.as_written(), back)),
            )
        )
    _conclude(work)


@explains(MarkovChain.lazy)
def lazy(work: Work, chain: MarkovChain, stay: Any, assume: Any) -> None:
    rule = r"\tilde{P} = (#0)\, I + (#1)\, P" if chain._kernel.discrete else r"\tilde{Q} = (#1)\, Q"
    (share,) = read_values([stay], chain._region.symbols)
    work.say("Each move is skipped with probability ", share, ", so ", name(rule, share, 1 - share), ".")
    _conclude(work)


@explains(MarkovChain.product)
def product(work: Work, chain: MarkovChain, others: Any = (), weights: Any = None, assume: Any = None) -> None:
    stem = entry_letter(chain._kernel).stem
    if chain._kernel.discrete and weights is None:
        work.say("The chains move at once and independently, so their probabilities multiply:")
        work.show(name(r"\tilde{p}_{xy} = \prod_k p^{(k)}_{x_k y_k}"))
    else:
        weight = "" if weights is None else r"w_k\, "
        work.say(*words("One coordinate moves at a time. If $x$ and $y$ differ in coordinate $k$"))
        work.add(" alone,")
        work.show(name(rf"\tilde{{{stem}}}_{{xy}} = {weight}{stem}^{{(k)}}_{{x_k y_k}}"), end=",")
        work.add("and the diagonal takes what is left of each row.")
    _conclude(work)
