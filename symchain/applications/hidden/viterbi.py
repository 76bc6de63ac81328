"""The likeliest paths. Scores are compared exactly, even in a numeric model, so that a tie is never missed."""

import math
from collections.abc import Mapping, Sequence
from operator import mul

from symchain import limits
from symchain.algebra.fields import RATIONALS, Element
from symchain.algebra.linear import transpose
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import textbook
from symchain.applications.hidden.results import Pointers
from symchain.applications.hidden.trellis import Trellis
from symchain.errors import NoAnswerError
from symchain.render.printers import as_text

_MOST_RIVALS = 40
_WAY_OUT = "Narrow the assumptions, or call subs."


def _in_integers(trellis: Trellis, codes: Sequence[int]) -> Pointers:
    """The best paths to all states soon share their beginning. Its factor is divided out, and the scores stay short."""
    columns = [
        (tuple(column), list(map(int, column.values()))) for column in transpose(trellis.moves.rows, trellis.size)
    ]
    evidence = [list(map(int, column)) for column in trellis.evidence]
    scores = list(map(mul, map(int, trellis.column(trellis.initial.rows[0])), evidence[codes[0]]))
    alone, pointers, longest, spent = [(i,) for i in range(trellis.size)], [], 256, 0
    for done, code in enumerate(codes[1:], 1):
        ahead: list[int] = []
        back: list[Sequence[int]] = []
        for (sources, weights), chance in zip(columns, evidence[code]):
            known = scores if len(sources) == len(scores) else map(scores.__getitem__, sources)
            options = list(map(mul, known, weights)) if chance and sources else [0]
            ahead.append((top := max(options)) * chance)
            if top and options.count(top) == 1:
                back.append(alone[sources[options.index(top)]])
            else:
                back.append(tuple(i for i, x in zip(sources, options) if x == top) if top else ())
        scores = ahead
        pointers.append(back)
        if max(scores).bit_length() > longest:
            shared = math.gcd(*scores)
            scores = [score // shared for score in scores]
            longest = max(2 * (spent := max(scores).bit_length()), 256)
            limits.check("number_bits", spent * len(codes) // done * (done > 1000), "The size in bits of a score")
    top = max(scores)
    return [*pointers, [tuple(i for i, score in enumerate(scores) if score == top and top)]]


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
    columns, evidence = transpose(trellis.moves.rows, trellis.size), trellis.evidence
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
    pointers: list[Sequence[Sequence[int]]] = [[tuple(live)]]
    for time in range(len(codes) - 1, 0, -1):
        before = {
            j: reaching(time - 1, columns[j], x * units[time] / evidence[codes[time]][j]) for j, x in live.items()
        }
        pointers.append([tuple(before.get(j, ())) for j in range(trellis.size)])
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
