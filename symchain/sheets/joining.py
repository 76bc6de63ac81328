"""The derivations of one problem's questions, joined into a key that does not repeat itself."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from symchain.render.documents import Block, Display, Line
from symchain.render.formulas import Equation
from symchain.render.grids import Grid
from symchain.sheets.question import Question
from symchain.solutions import Step

_FEWEST_STEPS_SHARED = 3


class Joiner:
    """Remembers which question first showed each finding, and how each solution began."""

    def __init__(self) -> None:
        self._sources: dict[str, str] = {}
        self._openings: dict[str, list[str]] = {}

    def solution(self, question: Question) -> Iterator[Block]:
        # A step with an empty finding restates the answer before it.
        steps = [x for k, part in enumerate(question.derivations) for x in part.steps if not k or x.finding != ()]
        source, shared = self._shared(question, steps)
        if shared >= _FEWEST_STEPS_SHARED:  # the last shared step is kept, to take up the thread
            yield Line(f"The first steps are those of Question {source}.")
            steps = steps[shared - 1 :]
        for finding, run in groupby(steps, lambda step: step.finding):
            source = self._sources.setdefault(f"{question.values}{finding}", question.name)
            if finding and source != question.name:
                yield from _quoted(source, finding)
                continue
            for step in run:
                final = step is steps[-1] and question.derivation is not None  # only the answer stands in a box
                yield from (replace(x, boxed=x.boxed and final) if isinstance(x, Display) else x for x in step.blocks)

    def _shared(self, question: Question, steps: Sequence[Step]) -> tuple[str, int]:
        """The earlier question whose solution begins most like this one, and for how many steps."""
        opening = [f"{question.values}{step.text()}" for step in takewhile(lambda step: not step.finding, steps)]
        lengths = {
            name: len(list(takewhile(lambda pair: pair[0] == pair[1], zip(opening, other))))
            for name, other in self._openings.items()
        }
        self._openings[question.name] = opening
        return max(lengths.items(), key=lambda entry: entry[1], default=("", 0))


def _quoted(source: str, finding: Line) -> Iterator[Block]:
    *lead, last = finding
    tall = isinstance(last, Equation) and isinstance(last.sides[-1], Grid)
    yield Line(f"As found for Question {source}, ", *lead, *[last, "."] * (not tall))
    yield from [Display([last])] * tall
