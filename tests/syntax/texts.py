"""Texts for fuzzing: noise, strings of the grammar's own words, and formulas that parse but may mean nothing."""

from hypothesis import strategies as st

ATOMS = [*"0 1 2 10 0.5 .25 1e3 1e-400 99999 50% ½ p q n t λ e i π oo dry rainy x_1".split(), r"\mu"]  # noqa: SIM905
SIGNS = [*"+-*/^!%()[]{}|,;:=<>&$_.'\"\\²√−≤∞…± \n", "**", "->", "..", " if ", " else ", " and ", " or ", " where "]
WORDS = r"""sqrt exp ln min max sin Phi C binomial Piecewise Sum Root RootSum W gamma mod floor yes no transient E[T]
Poisson \frac \sqrt \binom \sum \left \right \boxed \text{ \\ \begin{cases} \end{cases} \begin{pmatrix} \end{pmatrix}"""
FORMS = r"""(#)+(#) (#)-(#) (#)(#) (#)/(#) (#)^(#) #^# (#)! -# sqrt(#) exp(#) ln(#) log(#,#) |#| min(#,#) cos(#) tan(#)
binomial(#,#) floor(#) Phi(#) W(#) gamma(#) mod(#,#) \frac{#}{#} \sqrt[#]{#} #<# #=# (#,#) [#,#;#,#] {#,#}
Piecewise((#,#<#),(#,True)) Sum(#,(n,#,#)) Integral(#,(t,#,#)) Root(#,#) erf(#) sinh(#) harmonic(#) zeta(#)"""


def _filled(form, parts):
    first, *rest = form.split("#")
    return first + "".join(part + piece for part, piece in zip(parts, rest))


formulas = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(_filled, st.sampled_from(FORMS.split()), st.lists(inner, min_size=4, max_size=4)),
    max_leaves=24,
)
jumbles = st.lists(st.sampled_from([*ATOMS, *SIGNS, *SIGNS, *WORDS.split()]), max_size=12).map("".join)
texts = st.one_of(st.text(max_size=30), jumbles, formulas, st.builds(str.__add__, formulas, jumbles))
