"""A law that is given by its name, such as Poisson(λt) or "normal with mean 0 and variance t", as a formula."""

import re
from typing import NamedTuple

from symchain.errors import ParseError
from symchain.syntax import GREEK, outlines

# By the start of the name and the number of parameters: whether it is discrete, and its formulas in the variable v.
_NAMED = {
    ("poi", 1): (True, ["e^(-{0})*{0}^{v}/{v}!"]),
    ("bin", 2): (True, ["binomial({0}, {v})*{1}^{v}*(1 - {1})^({0} - {v}) if {v} <= {0}"]),
    ("ber", 1): (True, ["1 - {0} if {v} = 0; {0} if {v} = 1"]),
    ("geo", 1): (True, ["{0}*(1 - {0})^({v} - 1) if {v} >= 1", "{0}*(1 - {0})^{v}"]),
    ("exp", 1): (False, ["{0}*e^(-{0}*{v})"]),
    **dict.fromkeys([("gam", 2), ("erl", 2)], (False, ["{1}^{0}*{v}^({0} - 1)*e^(-{1}*{v})/factorial({0} - 1)"])),
    **dict.fromkeys([("n", 2), ("nor", 2), ("gau", 2)], (False, ["e^(-({v} - {0})^2/(2*{1}))/sqrt(2*pi*{1})"])),
    **dict.fromkeys([("u", 2), ("uni", 2)], (False, ["1/({1} - {0}) if {0} < {v} < {1}"])),
}
_NAME = re.compile(
    r"(?:[^~∼]{0,20}(?:~|∼|\\sim\b)\s*)?(?:\\(?:text|mathrm|mathcal|operatorname)\s*\{\s*)?"
    r"((?i:poi?(?:s|sson)?|bin(?:om|omial)?|ber(?:n|noulli)?|geo(?:m|metric)?|expo(?:nential)?|gamma"
    r"|erlang|normal|gaussian|unif(?:orm)?)|Exp|(?:exp|EXP)(?=[^-−]*$)|N|U|Γ)\s*\}?\s*([(\[].*[)\]])",
    re.DOTALL,
)
_SHORT = {"Po": "poi", "Γ": "gam"}
_IN_WORDS = re.compile(
    r"(?:an? )?(\w+?)(?:ly)?(?: distribut\w+| law)?(?:,? with| on| over|,(?= (?:mean|rate|shape|param))) (.+)"
)
_PARAMETER_WORDS = re.compile(
    r"^(?:parameters? |(?:success )?probability |(rate|shape|scale|mean|variance|standard deviation|sd) (?:= ?|of )?)"
)
# What a parameter's own name says of it: its place, and how the usual parameter follows from it.
_NORMAL = {"mean|mu|μ|loc": (0, "{}"), r"var\w*|(?:sigma|σ)(?:²|\^\{?2\}?)": (1, "{}")}
_NORMAL |= {r"sd|std\w*|standard deviation|sigma|σ|scale": (1, "({})^2")}
_GAMMA = {"shape": (0, "{}"), "rate|lambda|λ": (1, "{}"), "scale|theta|θ": (1, "1/({})")}
_ROLES = {
    "poi": {"mean|rate": (0, "{}")},
    "bin": {"n|size": (0, "{}"), "p|prob": (1, "{}")},
    "exp": {"rate": (0, "{}"), "mean|scale": (0, "1/({})")},
    **dict.fromkeys(("gam", "erl"), _GAMMA),
    **dict.fromkeys(("n", "nor", "gau"), _NORMAL),
}


class Named(NamedTuple):
    name: str
    parameters: list[str]
    discrete: bool
    formulas: list[str]
    """Its mass function or density. A geometric law has two, since it may count from 1 or from 0."""


def named_law(text: str, letter: str) -> Named | None:
    """With `letter` for its variable; None if the text is no name with parameters that fit it."""
    if not (call := _NAME.fullmatch(_as_a_call(text))) or (inside := outlines.opened(call[2])) == call[2]:
        return None
    family, parameters = _SHORT.get(call[1], call[1])[:3].lower(), outlines.items(inside)
    if (family, len(parameters)) not in _NAMED:
        return None
    (discrete, formulas), values = _NAMED[family, len(parameters)], _usual_parameters(family, parameters)
    if any(re.search(rf"\b{letter}\b", value) for value in values):
        return None
    return Named(call[1], values, discrete, [x.format(*(f"({value})" for value in values), v=letter) for x in formulas])


def _as_a_call(text: str) -> str:
    """As Poisson(mean 2) for "Poisson with mean 2"."""
    if not (said := _IN_WORDS.fullmatch(text)):
        return text
    return f"{said[1].capitalize()}({outlines.opened(said[2])})"


def _usual_parameters(family: str, parameters: list[str]) -> list[str]:
    """In their usual order and sense, from such as N(sd = 2, mean = 0)."""
    found = {}
    for place, parameter in enumerate(parameters):
        name, *values = outlines.equal_sides(_PARAMETER_WORDS.sub(lambda x: f"{x[1]} = " if x[1] else "", parameter))
        name, value = (name.lstrip("\\").lower(), values[-1]) if values else ("", name)
        roles = [role for names, role in _ROLES.get(family, {}).items() if re.fullmatch(names, name)]
        if not roles and len(name) > 2 and name.isalpha() and name not in (*GREEK, "prob", "min", "max"):
            raise ParseError(f"This law is not given by its {name:.40}. Give its usual parameters, or its formula.")
        place, form = roles[0] if roles else (place, "{}")
        found[place] = form.format(value)
    if len(found) < len(parameters):
        raise ParseError("A parameter of the law is given twice. Give each once.")
    return [found[place] for place in sorted(found)]
