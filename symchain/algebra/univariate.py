"""Polynomials in one variable over any field, as lists of rising coefficients."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

Coefficients = list[Any]


def trimmed(f: Sequence[Any]) -> Coefficients:
    return list(f[: max((power + 1 for power, c in enumerate(f) if c), default=0)])


def added(f: Sequence[Any], g: Sequence[Any], multiple: Any = 1) -> Coefficients:
    return [a + multiple * b for a, b in zip_longest(f, g, fillvalue=0)]


def multiplied(f: Sequence[Any], g: Sequence[Any]) -> Coefficients:
    product: Coefficients = [0] * (len(f) + len(g) - 1)
    for i, a in enumerate(f):
        for j, b in enumerate(g):
            product[i + j] += a * b
    return product


def derivative(f: Sequence[Any]) -> Coefficients:
    return [power * c for power, c in enumerate(f)][1:]


def divided(f: Sequence[Any], g: Sequence[Any]) -> tuple[Coefficients, Coefficients]:
    """The quotient and the remainder."""
    rest, quotient = list(f), []
    while len(rest) >= len(g):
        quotient.append(lead := rest.pop() / g[-1])
        for place, c in enumerate(g[:-1], len(rest) - len(g) + 1):
            rest[place] -= lead * c
    return quotient[::-1], trimmed(rest)


def inverse(g: Sequence[Any], modulus: Sequence[Any]) -> Coefficients:
    """By Euclid's algorithm. Raises ZeroDivisionError if the two share a root."""
    a, b = list(modulus), divided(g, modulus)[1]
    s: Coefficients = []
    t: Coefficients = [1]
    while len(b) > 1:
        quotient, rest = divided(a, b)
        a, b, s, t = b, rest, t, added(s, multiplied(quotient, t), -1)
    if not b:
        raise ZeroDivisionError("the polynomials share a root")
    return [c / b[0] for c in t]


def value(f: Sequence[Any], point: Any) -> Any:
    return taylor(f, point, 1)[0]


def taylor(f: Sequence[Any], point: Any, count: int) -> Coefficients:
    """The first coefficients of the expansion about a point, by Horner's rule."""
    falling, found = list(f[::-1]), []
    for _ in range(count):
        for place in range(1, len(falling)):
            falling[place] = point * falling[place - 1] + falling[place]
        found.append(point * 0 + (falling.pop() if falling else 0))
    return found


def series(top: Sequence[Any], bottom: Sequence[Any], count: int) -> Coefficients:
    """The first coefficients of the power series of a quotient. `top` must have that many."""
    found: Coefficients = []
    for power in range(count):
        total = top[power]
        for b, c in zip(bottom[1:], reversed(found)):
            total = total - b * c
        found.append(total / bottom[0])
    return found
