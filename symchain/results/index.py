"""Labels in order, and the position of each."""

from collections import Counter
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from typing import Any

from symchain.caching import cached_property
from symchain.errors import ModelError
from symchain.render.labels import listing, quoted


class UnknownState(ModelError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class Index:
    def __init__(self, labels: Iterable[Hashable]) -> None:
        self.labels = tuple(labels)

    @classmethod
    def checked(cls, labels: Iterable[Hashable]) -> "Index":
        index = cls(labels)
        try:
            distinct = len(index._positions)
        except TypeError:
            raise ModelError("A state must be hashable. Use a tuple for a list, and a frozenset for a set.") from None
        if distinct < len(index):
            repeated = Counter(index.labels).most_common(1)[0][0]
            raise ModelError(f"The state {quoted(repeated)} is listed more than once. Give each state its own name.")
        return index

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {label: position for position, label in enumerate(self.labels)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Index) and self.labels == other.labels

    def __hash__(self) -> int:
        return hash(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def __contains__(self, label: Any) -> bool:
        try:
            return label in self._positions
        except TypeError:
            return False

    def position(self, label: Any) -> int:
        key = frozenset(label) if isinstance(label, set) else label
        if key in self:
            return self._positions[key]
        if not isinstance(label, Hashable):
            raise UnknownState(
                f"One state is needed here, not {label!r:.60}. The states are {listing(self.labels, True)}."
            )
        names = {str(known).casefold(): known for known in self.labels[:2000]}
        close = get_close_matches(str(label).casefold(), names, n=1, cutoff=0.75)
        hint = f"Did you mean {quoted(names[close[0]])}?" if close else f"The states are {listing(self.labels, True)}."
        raise UnknownState(f"There is no state {quoted(label)}. {hint}")

    def keyed(self, values: Any) -> dict[int, Any]:
        """A mapping from labels as one from positions."""
        try:
            return {self._positions[label]: value for label, value in values.items()}
        except KeyError:
            return {self.position(label): value for label, value in values.items()}

    def positions(self, labels: Any) -> set[int]:
        """One state or several: an existing label, a string or a tuple is one."""
        if labels in self or isinstance(labels, str | tuple) or not isinstance(labels, Iterable):
            return {self.position(labels)}
        labels = list(labels)
        if (
            labels
            and all(type(label).__name__ in ("bool", "bool_") for label in labels)
            and bool not in map(type, self.labels)
        ):
            raise ModelError("True and False are not states here. List the states themselves, not a mask.")
        return set(map(self.position, labels))

    def select(self, positions: Iterable[int]) -> "Index":
        return Index(self.labels[position] for position in positions)
