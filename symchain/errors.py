"""What can go wrong. Every message names the cause and the way out."""

from collections.abc import Iterable


class SymchainError(Exception):
    """The base of every error that symchain raises on purpose."""


class ModelError(SymchainError):
    """The model is invalid, or a question names something that is not in it."""


class ParseError(SymchainError):
    """A text or a file cannot be read."""


class NoAnswerError(SymchainError):
    """What was asked for does not exist, or is not unique."""


class NoClosedFormError(SymchainError):
    """The answer exists, but no exact formula for it was found."""


class LimitError(SymchainError):
    """The input or the answer is larger than a value in `symchain.limits` allows."""


def require_numbers(symbols: Iterable[object], what: str) -> None:
    """Refuse `what`, such as "A simulation", while these symbols have no values."""
    if names := sorted(map(str, symbols)):
        raise ModelError(f"{what} needs numbers. Call subs to give values to {', '.join(names)}.")
