"""The likeliest paths. Scores are compared exactly, even in a numeric model, so that a tie is never missed."""

import math
from collections.abc import Mapping, Sequence
from operator import add
from typing import Any

from symchain import limits
from symchain.algebra.fields import RATIONALS, Element
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import textbook
from symchain.applications.hidden.results import Pointers
from symchain.applications.hidden.trellis import Trellis
from symchain.errors import NoAnswerError
from symchain.render.printers import as_text

_UNITS = 2**24
_SHORT_BITS = 256
_MOST_RIVALS = 40
_WAY_OUT = "Narrow the assumptions, or call subs."


def _logarithm(value: Element) -> float:
    """A whole number of small units, within one of the truth."""
    return round(math.log(int(value)) * _UNITS) if value else -math.inf


def _candidates(trellis: Trellis, codes: Sequence[int]) -> Pointers:
    """The paths that rounded logarithms cannot tell from the best. All the best are among them."""
    columns = [(tuple(column), list(map(_logarithm, column.values()))) for column in trellis.columns]
    evidence = [list(map(_logarithm, column)) for column in trellis.evidence]
    table = [list(map(_logarithm, trellis.first(codes)))]
    for code in codes[1:]:
        scores = table[-1]
        arriving = [
            max(map(add, scores if len(at) == len(scores) else map(scores.__getitem__, at), weights), default=-math.inf)
            for at, weights in columns
        ]
        table.append(list(map(add, arriving, evidence[code])))
    slack, top = 4 * len(codes), max(table[-1])  # two scores, each with two rounded terms a step
    live: Any = [i for i, score in enumerate(table[-1]) if score >= top - slack and score > -math.inf]
    pointers = [{0: live}]
    for time in range(len(codes) - 1, 0, -1):
        before, back = table[time - 1], {}
        for j in live:
            least = table[time][j] - evidence[codes[time]][j] - slack
            back[j] = [i for i, weight in zip(*columns[j]) if before[i] + weight >= least]
        pointers.append(back)
        live = set().union(*back.values())
    return pointers[::-1]


def _in_integers(trellis: Trellis, codes: Sequence[int]) -> Pointers:
    """The candidates, compared exactly. What their scores share is divided out, so that these stay short."""
    *steps, last = _candidates(trellis, codes)
    scores = dict(enumerate(map(int, trellis.first(codes))))

    def best(options: Mapping[int, int]) -> tuple[int, list[int]]:
        top = max(options.values(), default=0)
        return top, [i for i, score in options.items() if score == top]

    pointers, longest = [], _SHORT_BITS
    for back, code in zip(steps, codes[1:]):
        if len(back) == 1 == len(*back.values()):
            scores = dict.fromkeys(back, 1)
            pointers.append(back)
            continue
        found = {j: best({i: scores[i] * int(trellis.moves.rows[i][j]) for i in back[j]}) for j in back}
        scores = {j: top * int(trellis.evidence[code][j]) for j, (top, _) in found.items()}
        if max(scores.values(), default=0).bit_length() > longest:
            shared = math.gcd(*scores.values())
            scores = {j: score // shared for j, score in scores.items()}
            longest = 2 * max(scores.values()).bit_length() + _SHORT_BITS
        pointers.append({j: sources for j, (_, sources) in found.items()})
    return [*pointers, {0: best({i: scores[i] for i in last[0]})[1]}]


def _unbeaten(region: Region, scores: Sequence[Element]) -> list[Element]:
    """Those that no other is proved to match or beat on the whole region."""
    kept: list[Element] = []
    for score in filter(None, scores):
        if not any(region.sign(other / score - 1) in Sign.NONNEGATIVE for other in kept):
            kept = [*(other for other in kept if region.sign(score / other - 1) not in Sign.NONNEGATIVE), score]
    if len(kept) > _MOST_RIVALS:
        raise NoAnswerError(f"The likeliest path depends on the parameters, in many ways. {_WAY_OUT}")
    return kept


def _in_formulas(trellis: Trellis, region: Region, codes: Sequence[int]) -> Pointers:
    """A state keeps every score that may be its best, since the paths that end best may not pass through it."""
    columns, evidence = trellis.columns, trellis.evidence
    table: list[list[list[Element]]] = []
    units: list[Element] = []  # by which each time's scores are divided, to keep them short
    for code in codes:
        if table:
            arriving = [[x * weight for i, weight in column.items() for x in table[-1][i]] for column in columns]
        else:
            arriving = [[x] for x in trellis.column(trellis.initial.rows[0])]
        cells = [[x * e for x in _unbeaten(region, xs)] if e else [] for xs, e in zip(arriving, evidence[code])]
        units.append(next((x for cell in cells for x in cell), 1))
        table.append([[x / units[-1] for x in cell] for cell in cells])
        size = sum(trellis.field.bits(x) for cell in table[-1] for x in cell)
        limits.check("answer_bits", size * len(codes), "The size in bits of the scores", "Use fractions for entries")
    rivals = _unbeaten(region, [x for cell in table[-1] for x in cell])
    if len(rivals) > 1:
        ratio = as_text(textbook(region, rivals[0] / rivals[1]))
        raise NoAnswerError(f"The likeliest path depends on whether {ratio:.200} is more or less than 1. {_WAY_OUT}")

    def reaching(time: int, factors: Mapping[int, Element], score: Element) -> dict[int, Element]:
        return {i: x for i, factor in factors.items() for x in table[time][i] if region.is_zero(x * factor - score)}

    live = reaching(-1, dict.fromkeys(range(trellis.size), 1), *rivals or [0])
    pointers = [{0: list(live)}]
    for time in range(len(codes) - 1, 0, -1):
        before = {
            j: reaching(time - 1, columns[j], x * units[time] / evidence[codes[time]][j]) for j, x in live.items()
        }
        pointers.append({j: list(found) for j, found in before.items()})
        live = {i: x for found in before.values() for i, x in found.items()}
    return pointers[::-1]


def best_pointers(trellis: Trellis, region: Region, codes: Sequence[int]) -> Pointers:
    return _in_integers(trellis, codes) if trellis.field is RATIONALS else _in_formulas(trellis, region, codes)


def path_count(pointers: Pointers) -> int:
    counts = dict.fromkeys(pointers[-1][0], 1)
    for back in reversed(pointers[:-1]):
        earlier: dict[int, int] = {}
        for j, count in counts.items():
            for i in back[j]:
                earlier[i] = earlier.get(i, 0) + count
        counts = earlier
    return sum(counts.values())
