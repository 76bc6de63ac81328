"""The unit after a value. A key has none, so a time in another unit cannot be told from a wrong one."""

import re
from collections.abc import Container
from fractions import Fraction

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_SHORT = {"s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour", "yr": "year"}
_MONTHS = {"month": 1, "year": 12}
_COUNTED = "step|toss(?:es)?|flip|roll|throw|move|turn|game|round|trial|visit|times|generation|customer|people|job|unit"
# After a number any plural is a unit, unless it is part of the number.
_PLURAL = (
    r"(?<=\d )(?!\w*(?:ths|thirds|halves|quarters|dozens|tens|hundreds|thousands|illions|percents|us|ss)\b)[a-z]{3,}s"
)
_TIME = rf"(?i:time(?: unit| step)?|{'|'.join([*_SECONDS, *_MONTHS])})|sec|min|hr|yr"
_AMOUNT = rf"(?:(?i:{_COUNTED})|{_PLURAL}|dollar|nat|{_TIME}|(?<=\d)h|(?<=\d )(?:[hs]|ms))s?"
_UNIT = re.compile(
    rf"(?<=\S)(?:\s*\\text\{{\s*|\s+|(?<=\d)(?=h|min|sec|/))(?:of (?:an?|the) )?"
    rf"({_AMOUNT}(?:(?: per | ?/ ?)[a-z]+)?|(?:per |/ ?)(?:{_TIME}|step))(?:\s*\}})?$"
)


def split_unit(text: str, names: Container[str]) -> tuple[str, str]:
    """The value, and its unit or nothing. One of the question's `names` is no unit."""
    found = _UNIT.search(text)
    if not found or any(x in names for x in found[1].split("/")) or all(letter in names for letter in found[1]):
        return text, ""
    return text[: found.start()], found[1]


def conversions(unit: str) -> list[tuple[str, Fraction]]:
    """The next smaller and larger units of time, each with how many of it make one `unit`."""
    *counted, unit = re.split(r"per |/ ?", unit.lower())
    unit = _SHORT.get(unit) or _SHORT.get(unit.removesuffix("s"), unit.removesuffix("s"))
    sizes = _SECONDS if unit in _SECONDS else _MONTHS
    if unit not in sizes:
        return []
    place = list(sizes).index(unit)
    near = [name for name in list(sizes)[max(place - 1, 0) : place + 2] if name != unit]
    if counted:
        return [(f"{counted[0]}per {name}", Fraction(sizes[name], sizes[unit])) for name in near]
    return [(f"{name}s", Fraction(sizes[unit], sizes[name])) for name in near]
