"""Every size limit. Assign to one to change it: `symchain.limits.states = 5_000_000`.

FLINT cannot be interrupted, and aborts the interpreter when memory runs out, so sizes are checked before the work.
"""

from symchain.errors import LimitError

text_length = 1_000_000
"""Characters in one typed value."""

nesting = 100
"""Depth of the brackets, powers and functions in one typed value."""

exponent = 10_000
"""A decimal exponent, the argument of a factorial, the degree of a typed power, or the bits under a root."""

number_bits = 10_000_000
"""Bits in one exact number that a power produces."""

polynomial_terms = 1_000_000
"""Terms in one polynomial that a power produces."""

answer_bits = 4_000_000_000
"""Bits in a whole k-step matrix or law."""

states = 1_000_000
"""States of one chain, including those built for a cover or meeting time."""

rule_states = 200_000
"""States that a rule may reach. A rule that never ends is stopped here."""

rule_formulas = 10_000
"""Different formulas that a rule may give."""

rule_bytes = 200_000_000
"""Memory in the states and numbers that a rule gives."""

transitions = 20_000_000
"""Non-zero entries of one chain."""

spectral_states = 400
"""States that take part in one closed form in time."""

moment_order = 200
"""Order of a moment of a passage time."""

precision_bits = 200_000
"""Working precision with which `numeric()` tries to make every digit right."""

edges = 300
"""Edges and corners that the non-strict inequalities of `assume=` admit. Each answer is checked on all of them."""

exponential_work = 1_000_000_000
"""Multiplications in one numeric exp(Qt)."""

path_length = 100_000_000
"""States in one simulated path."""

series_terms = 1_000_000
"""Terms of one sum or product that are written out or added up."""

search_steps = 3_000_000
"""Function calls that one of SymPy's open-ended routines may make in search of a closed form."""

generation_size = 100_000
"""Individuals that a generation of a branching process may hold, when its exact law is written out."""

outcomes = 2_000_000
"""Outcomes that one probability is summed over."""

points = 2_000
"""Times at which a process is conditioned."""

conditioning_bits = 60_000
"""Size of one exact formula while a Gaussian process is conditioned."""

observations = 50_000_000
"""Observations that are filtered or fitted."""

links = 50_000_000
"""Links that PageRank reads."""

exact_pages = 2_000
"""Pages that all lead to each other, when PageRank is solved for exactly. With symbols, a tenth as many."""

iterations = 1_000_000
"""Rounds of an iterative method."""

answer_length = 20_000
"""Characters in one answer that is checked."""

answer_seconds = 10
"""Seconds that a worker may spend on one answer when a class is marked."""

diagram_states = 60
"""States that a diagram places itself, for TikZ or SVG."""

diagram_arrows = 200
"""Arrows in such a diagram."""

file_bytes = 500_000_000
"""Size of a file that is read."""


def check(name: str, size: float, what: str, mend: str = "") -> None:
    """Refuse `what`, whose size is `size`, if that is over the limit called `name`."""
    limit = globals()[name]
    if size > limit:
        way_out = f"{mend}, or raise" if mend else "If that is intended, raise"
        raise LimitError(f"{what} is over the limit of {limit:,}. {way_out} symchain.limits.{name}.")
