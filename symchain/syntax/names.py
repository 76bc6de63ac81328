"""The spellings of a parameter's name."""

import re
from functools import lru_cache

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "  # noqa: SIM905
        "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega".split(),
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
    )
)
# An explicit table, because Unicode's own normalisation turns 2³ into 23.
GREEK_NAMES = {letter: name for name, letter in GREEK.items()} | {"µ": "mu", "ϵ": "epsilon", "ϕ": "phi", "ϑ": "theta"}
VARIANTS = {"lamda": "lambda", "varepsilon": "epsilon", "varphi": "phi", "vartheta": "theta", "varrho": "rho"}
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
UNLOWERED = str.maketrans(SUBSCRIPTS, "0123456789")

_PLAIN = UNLOWERED | str.maketrans(GREEK_NAMES | dict.fromkeys("\\{} ", "") | {",": "_"})


def spelling(name: str) -> str:
    r"""The name as a SymPy user would type it: `\mu_{1}` is `mu_1`, and `λ` is `lambda`."""
    return re.sub(r"^[a-z]+", lambda stem: VARIANTS.get(stem[0], stem[0]), name.translate(_PLAIN))


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What all spellings of one name have in common: `mu1`, `mu_1` and `μ₁` share a key."""
    return re.sub(r"^([^\W\d_]+)_(\d+)$", r"\1\2", spelling(name))
