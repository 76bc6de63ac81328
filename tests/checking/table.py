"""Typed answers with the verdicts that they deserve. The answers and their labels were written by a model."""

import sympy

import symchain as sc

p = sympy.Symbol("p")
WEATHER = sc.MarkovChain([["3/4", "1/4"], ["1/2", "1/2"]], states=["dry", "rainy"])
TWO = sc.MarkovChain([["1 - a", "a"], ["b", "1 - b"]])
THREE = sc.MarkovChain("[1/2 1/2 0; 1/4 1/2 1/4; 0 1/3 2/3]", states=[1, 2, 3])
SPLIT = sc.MarkovChain("[1/2 1/2 0 0; 1 0 0 0; 1/4 1/4 1/4 1/4; 0 0 0 1]", states=[1, 2, 3, 4])
CYCLE = sc.MarkovChain("[0 1 0; 0 0 1; 1 0 0]")
LAZY = sc.MarkovChain("[1/2 1/2 0; 0 1/2 1/2; 1/2 0 1/2]")
MACHINE = sc.ContinuousChain({"up": {"down": "lambda"}, "down": {"up": "mu"}})
COIN = sc.models.patterns(["HH", "TT"], {"H": "p", "T": "1 - p"})
RETRY = sc.MarkovChain({"try": {"try": "1 - p", "done": "p"}, "done": {"done": 1}})
RUIN = sympy.Piecewise(
    (sympy.Rational(2, 5), sympy.Eq(p, sympy.S.Half)), ((1 - (1 / p - 1) ** 2) / (1 - (1 / p - 1) ** 5), True)
)
DYING = sympy.Piecewise((1, p <= sympy.S.Half), ((1 - p) / p, True))
KINDS = {
    "positive recurrent": p < sympy.S.Half,
    "null recurrent": sympy.Eq(p, sympy.S.Half),
    "transient": p > sympy.S.Half,
}


def group(key, options=None, **answers):
    """The answers of each kind are separated by ' ¦ ' or by lines. A ⏎ is a line break within one."""
    for kind, texts in answers.items():
        for line in texts.strip().splitlines():
            for text in line.split(" ¦ "):
                yield text.strip().replace("⏎", "\n"), key, options or {}, kind


TABLE = [
    *group(
        "3/8",
        exact=r"""
        3/8 ¦ 6/16 ¦ 0.375 ¦ .375 ¦ 37.5% ¦ 37.5 % ¦ 3.75e-1 ¦ 3.75E-01 ¦ 3.75*10^-1 ¦ 3.75 × 10⁻¹ ¦ 3.75 x 10^-1 ¦ ⅜
        \frac{3}{8} ¦ $\frac38$ ¦ \boxed{\dfrac{3}{8}} ¦ $$\boxed{0.375}$$ ¦ \(3/8\) ¦ {3 \over 8} ¦ 37.5\% ¦ 0.37500
        x = 3/8 ¦ P(X = 2) = 3/8 ¦ 3(1/2)^3 ¦ C(3,2)/2^3 ¦ \binom{3}{2}\left(\frac12\right)^3 ¦ 3!/(2!·8) ¦ 3 ÷ 8
        3/8 = 0.375 ¦ 3/8 ≈ 0.38 ¦ The answer is 3/8. ¦ 1 − 5/8 ¦ =3/8 ¦ 3/8 (0.375) ¦ 3⁄8 ¦ 3C2 * 0.5^3 ¦ +3/8
        """,
        rounded="0.38 ¦ 0.37 ¦ 38% ¦ 3.8e-1 ¦ ≈ 0.38 ¦ about 38 percent ¦ 0.38 (2 dp)",
        wrong="""
        5/8 ¦ 8/3 ¦ -3/8 ¦ 0.4 ¦ 0.380 ¦ 0.376 ¦ 0.3751 ¦ 37.5 ¦ 0.375% ¦ 3.75e1 ¦ 38/100 ¦ 19/50 ¦ 0 ¦ 0.36 ¦ 40%
        3/8 + 10^-30 ¦ 3/8 = 0.5 ¦ 1/2 = 3/8 ¦ ∞ ¦ 3p/8 ¦ does not exist ¦ 3/8i
        """,
        unreadable=r"""
        3/ ¦ (3/8 ¦ 3/8) ¦ 3//8 ¦ 0,375 ¦ the third ¦ 3/0 ¦ \frac{3} ¦ 3 8 ¦ ? ¦ 3/8 or 5/8 ¦ 3/8, 5/8 ¦ 0.3.75
        __import__('os').getcwd() ¦ 9^9^9^9 ¦ 100000! ¦ 1e999999999 ¦ \input{marks}
        """,
    ),
    *group("3/8", {"decimal_comma": True}, exact="0,375 ¦ 37,5 %", rounded="0,38", wrong="0,35"),
    *group(
        "2/3",
        exact=r"0.\overline{6} ¦ 0.(6) ¦ ⅔ ¦ 1/1.5",
        rounded="0.67 ¦ 0.667 ¦ .6667 ¦ 66.7% ¦ 67% ¦ 0.666... ¦ 0.6666666666666666 ¦ 0.666666666666667 ¦ 1 - 0.333",
        wrong="0.66 ¦ 0.666 ¦ 0.7 ¦ 0.670 ¦ 0.668 ¦ 66% ¦ 667/1000 ¦ 67/100 ¦ 1 ¦ 0.66666666666666666666666 ¦ 2/3.1",
    ),
    *group("2/3", {"significant": 4}, rounded="0.6667 ¦ 0.66667", wrong="0.67 ¦ 0.667"),
    *group("2/3", {"significant": 1}, rounded="0.7", wrong="0.6 ¦ 0.8"),
    *group("2/3", {"tolerance": "1%"}, exact="2/3", rounded="0.666 ¦ 0.67 ¦ 0.661", wrong="0.65 ¦ 0.7 ¦ 0.68"),
    *group("1e-9", exact="10^-9 ¦ 0.000000001 ¦ 1/10^9 ¦ 1.0e-9", wrong="2e-9 ¦ 0 ¦ 0.0 ¦ 0.000 ¦ 1.1e-9 ¦ 1e-8 ¦ 1e9"),
    *group("1/2^99", exact="2^-99 ¦ 0.5^99 ¦ (1/2)^{99}", rounded="1.6e-30 ¦ 1.578e-30", wrong="1/2^98 ¦ 1.5e-30 ¦ 0"),
    *group("exp(-50)", exact="e^-50 ¦ 1/e^50", rounded="1.9e-22 ¦ 1.93 × 10^(-22)", wrong="e^-60 ¦ 0.00 ¦ 1.9e-21"),
    *group("1/250", exact="0.004 ¦ 0.4%", wrong="0.0 ¦ 0.00 ¦ 0.04 ¦ 0.0041"),
    *group(
        "14/3",
        exact=r"4 2/3 ¦ 4⅔ ¦ 4\frac{2}{3} ¦ E[T] = 14/3 ¦ \mathbb{E}[T \mid X_0 = 1] = \frac{14}{3} ¦ 14/3 steps",
        rounded="4.7 ¦ 4.67 ¦ E(T) ≈ 4.667 ¦ 4.67 days",
        wrong="5 ¦ 4 ¦ 4.6 ¦ 4.70 ¦ 3/14 ¦ 4*2/3",
    ),
    *group(10, exact="10 ¦ 10.0 ¦ 1e1 ¦ 5!/12 ¦ √100", wrong="9.8 ¦ 9.99 ¦ 10.01 ¦ 11 ¦ 10% ¦ -10"),
    *group(0, exact="0 ¦ 0.0 ¦ -0 ¦ 0% ¦ 1 - 1", wrong="1e-30 ¦ 0.001 ¦ e^-100"),
    *group("oo", exact=r"∞ ¦ oo ¦ inf ¦ infinity ¦ \infty ¦ +∞ ¦ E[T] = ∞ ¦ infinite", wrong="-∞ ¦ 10^100 ¦ 0 ¦ 1e308"),
    *group(
        "(sqrt(5) - 1)/2",
        exact=r"(√5 − 1)/2 ¦ 2/(1 + √5) ¦ \frac{-1+\sqrt5}{2} ¦ sqrt(5/4) - 0.5 ¦ 2cos(2π/5) ¦ sqrt((3 - sqrt(5))/2)",
        rounded="0.62 ¦ 0.618 ¦ 0.6180339887",
        wrong="(√5 + 1)/2 ¦ (-1 - √5)/2 ¦ √5 - 1/2 ¦ 0.619 ¦ 55/89 ¦ 832040/1346269",
    ),
    *group(
        "1 - 3*exp(-2)",
        exact=r"1 - e^-2 - 2e^-2 ¦ 1 − 3/e² ¦ (e^2 - 3)/e^2 ¦ 1-3\mathrm{e}^{-2} ¦ 1 - \sum_{k=0}^{1} e^{-2} 2^k/k!",
        rounded="0.594 ¦ 59% ¦ 1 - 0.406",
        wrong="1 - 3e-2 ¦ 3e^-2 ¦ 1 - 2e^-2 ¦ 0.593",
    ),
    *group(
        "2*(1 - Phi(1/2))",
        exact=r"2Φ(-1/2) ¦ 2 - 2\Phi(0.5) ¦ erfc(1/(2√2)) ¦ 1 - erf(sqrt(2)/4) ¦ 2*pnorm(-0.5)",
        rounded="0.617 ¦ 0.6171 ¦ 2(1 - 0.6915)",
        wrong="1 - Φ(1/2) ¦ 2Φ(1/2) ¦ 2(1 - Φ(1/4)) ¦ 0.618",
    ),
    *group("log(2)", exact=r"ln 2 ¦ \ln(4)/2 ¦ -log(1/2) ¦ ln6 - ln3", rounded="0.693", wrong="log10(2) ¦ 0.30 ¦ ln 3"),
    *group(
        sc.explain(COIN.hitting_probability, "HH", start=""),
        exact=r"""
        p^2(2-p)/(1-p+p^2) ¦ \frac{2p^2-p^3}{1-p(1-p)} ¦ p²(2 − p)/(1 − p + p²) ¦ p**2*(2-p)/(p**2-p+1)
        (p^2 + p^2(1-p))/(1 - p(1-p)) ¦ p^2(1+q)/(1-pq) where q = 1-p ¦ h = p^2 (2-p)(1+p)/(1+p^3)
        1 - (1-p)^2(1+p)/(1-p+p^2) ¦ p^2(2-p)(1-2p)/((1-p+p^2)(1-2p)) ¦ p^2|2-p|/(1-p+p^2)
        """,
        wrong="""
        p^2 ¦ p ¦ 1/2 ¦ p^2(2-p)/(1+p+p^2) ¦ p^2(2-p)/1-p+p^2 ¦ p^2/(p^2+(1-p)^2) ¦ (1-p)^2(1+p)/(1-p+p^2)
        p^2(2-p)/(1-p+p^2) + 10^-40 ¦ p^2(2-p)/(1-p+p^2) + (p-1/3)(p-1/2)(p-1/4) ¦ x^2(2-x)/(1-x+x^2)
        """,
        unreadable="p^2(2-p)/(1-p+p^2 ¦ p^^2 ¦ P^2(2-P)/(1-P+P^2) ¦ p^2(1+q)/(1-pq) ¦ (1+p+q+r)^100000",
    ),
    *group(
        "p/(1 - p*q)",
        {"assume": "p + q = 1"},
        exact="p/(1-pq) ¦ p/(1 - p + p^2) ¦ (1-q)/(p + q^2) ¦ p/(q+pp)",
        wrong="q/(1-pq) ¦ p/(1-p^2)",
    ),
    *group("p/(p + q)", exact="1 - q/(p+q) ¦ 1/(1 + q/p)", wrong="p ¦ p/p+q ¦ q/(p+q)"),
    *group("1/(2*p)", exact="1/(2p) ¦ 0.5/p ¦ (2p)^-1 ¦ 1/2/p", unreadable="1/2p"),
    *group("p/2", exact="1/2p ¦ ½p ¦ .5p ¦ 1/2 p", wrong="1/(2p) ¦ 2p"),
    *group(
        MACHINE.distribution("t", "up")["up"],
        exact=r"""
        μ/(λ+μ) + λ/(λ+μ) e^(-(λ+μ)t) ¦ (mu + lambda*exp(-(lambda+mu)*t))/(lambda+mu)
        \frac{\mu + \lambda e^{-(\lambda+\mu)t}}{\lambda+\mu} ¦ 1 - λ(1 - e^(-λt)e^(-μt))/(λ+μ)
        P_{00}(t) = (µ + λ/e^{λt + μt})/(λ + μ)
        """,
        wrong="μ/(λ+μ) ¦ (λ + μe^(-(λ+μ)t))/(λ+μ) ¦ (μ + λe^((λ+μ)t))/(λ+μ) ¦ (μ + λe^(-λt))/(λ+μ)",
    ),
    *group(
        "1/3 + 2/3*exp(-3*t)",
        exact="(1 + 2e^(-3t))/3 ¦ 1/3 + 2/3 e^{-3t} ¦ 1/3 + (2/3)e^-3t ¦ 1/3 + 2/3 (cosh(3t) - sinh(3t))",
        rounded="0.33 + 0.67e^(-3t) ¦ 0.333 + 0.667exp(-3t) ¦ 1/3 + 0.67e^(-3.0t) ¦ 0.33(1 + 2e^(-3t))",
        wrong="0.33 + 0.66e^(-3t) ¦ 0.3 + 0.7e^(-3t) ¦ 0.67 + 0.33e^(-3t) ¦ 0.33 + 0.67e^(-3.1t) ¦ "
        "0.33 + 0.67e^(-2t) ¦ 0.33",
    ),
    *group(
        WEATHER.distribution("n", "dry")["dry"],
        exact="2/3 + (1/3)(1/4)^n ¦ (2 + 4^-n)/3 ¦ 2/3 + 1/(3·2^(2n)) ¦ 2/3 + (1/12)(0.25)^(n-1) ¦ 2/3 + ¼ⁿ/3",
        rounded="0.667 + 0.333(0.25)^n ¦ 0.67 + 0.33*(1/4)^n",
        wrong="2/3 + (1/3)(1/4)^(n+1) ¦ 2/3 + (1/3)(-1/4)^n ¦ 2/3 ¦ 2/3 + (1/3)(1/4)n ¦ 0.67 + 0.33(0.26)^n",
    ),
    *group(
        TWO.transition_matrix("n")[0, 1],
        exact="a(1 - (1-a-b)^n)/(a+b) ¦ a/(a+b) - a/(a+b) (-1)^n (a+b-1)^n",
        wrong="a(1 - (a+b-1)^n)/(a+b) ¦ b(1 - (1-a-b)^n)/(a+b) ¦ a(1 - |1-a-b|^n)/(a+b)",
    ),
    *group(
        CYCLE.transition_matrix("n")[0, 0],
        exact="""
        (1 + 2cos(2πn/3))/3 ¦ (1 + e^(2πin/3) + e^(-2πin/3))/3 ¦ (1 + ((-1+i√3)/2)^n + ((-1-i√3)/2)^n)/3
        1 if mod(n, 3) = 0; 0 otherwise ¦ 1/3 + 2/3 cos(4πn/3)
        """,
        wrong="(1 + 2cos(πn/3))/3 ¦ (1 + 2sin(2πn/3))/3 ¦ 1/3 ¦ (1 + 2e^(2πin/3))/3",
    ),
    *group(
        LAZY.transition_matrix("n")[0, 0],
        exact="1/3 + (2/3)(1/2)^n cos(nπ/3) ¦ (1 + ((1+i√3)/4)^n + ((1-i√3)/4)^n)/3",
        wrong="1/3 + (2/3)(1/2)^n ¦ 1/3 + (2/3)(1/2)^n cos(2nπ/3)",
    ),
    *group(
        "(1 + (-1)^n)/2",
        exact=r"1 if n is even, 0 if n is odd ¦ cos(πn/2)^2 ¦ "
        r"\begin{cases}1 & n \text{ even}\\ 0 & n \text{ odd}\end{cases}",
        wrong="1 if n is odd, 0 otherwise ¦ 1/2 ¦ cos(πn/2)",
    ),
    *group(
        "binomial(2*n, n)*p^n*(1 - p)^n",
        exact=r"(2n)!/(n!)^2 (p(1-p))^n ¦ \binom{2n}{n}(p-p^2)^n ¦ C(2n, n) p^n (1-p)^n",
        wrong="(2n)!/n! (p(1-p))^n ¦ 2n!/(n!)^2 (p(1-p))^n ¦ (4p(1-p))^n/sqrt(πn)",
    ),
    *group("sqrt(1 - 4*p*(1 - p))", exact="|1 - 2p| ¦ abs(2p-1) ¦ max(1-2p, 2p-1)", wrong="1 - 2p ¦ 2p - 1"),
    *group("sqrt(1 - 4*p*(1 - p))", {"assume": "p < 1/2"}, exact="1 - 2p", wrong="2p - 1"),
    *group(
        RUIN,
        exact="""
        (1 - ((1-p)/p)^2)/(1 - ((1-p)/p)^5) ¦ (1 - r^2)/(1 - r^5), where r = (1-p)/p
        p^3/(p^4 + p^3(1-p) + p^2(1-p)^2 + p(1-p)^3 + (1-p)^4)
        2/5 if p = 1/2; (1 - ((1-p)/p)^2)/(1 - ((1-p)/p)^5) otherwise ¦ (1 - ((1-p)/p)^2)/(1 - ((1-p)/p)^5) for p ≠ 1/2
        """,
        wrong="2/5 ¦ 3/5 if p = 1/2; (1 - ((1-p)/p)^2)/(1 - ((1-p)/p)^5) otherwise ¦ "
        "(1 - (p/(1-p))^2)/(1 - (p/(1-p))^5)",
    ),
    *group(
        DYING,
        exact=r"""
        min(1, (1-p)/p) ¦ 1 if p ≤ 1/2, (1-p)/p if p > 1/2 ¦ 1 if p < 1/2 else 1/p - 1 ¦ (1 - |1-2p|)/(2p)
        \begin{cases} 1 & \text{if } p \le \frac12 \\ \frac{1-p}{p} & \text{otherwise} \end{cases}
        (1 - sqrt(1 - 4p(1-p)))/(2p) ¦ Piecewise((1, p <= 1/2), ((1-p)/p, True))
        """,
        wrong="(1-p)/p ¦ 1 ¦ max(1, (1-p)/p) ¦ 1 if p > 1/2, else (1-p)/p ¦ 1 if p ≤ 0.51, else (1-p)/p ¦ "
        "(1-p)/p if p > 1/2",
    ),
    *group(
        "p < 1/2",
        exact=r"p<1/2 ¦ 1/2 > p ¦ p < 0.5 ¦ 2p < 1 ¦ p < 1-p ¦ 0 < p < ½ ¦ p \in (0, 1/2) ¦ only if p < 1/2 ¦ "
        r"p/(1-p) < 1",
        wrong="p ≤ 1/2 ¦ p > 1/2 ¦ p < 0.49 ¦ p ≠ 1/2 ¦ p = 1/2 ¦ yes ¦ never ¦ 0.1 < p < 0.5",
        unreadable="1/2 ¦ p <",
    ),
    *group("lambda < 2*mu", exact="λ/(2μ) < 1 ¦ μ > λ/2 ¦ ρ < 1, where ρ = λ/(2μ)", wrong="λ < μ ¦ λ ≤ 2μ ¦ 2λ < μ"),
    *group(
        True,
        exact="yes ¦ Yes. ¦ TRUE ¦ y ¦ Yes, by detailed balance",
        wrong="no ¦ False",
        unreadable="maybe ¦ yes or no",
    ),
    *group(
        sc.explain(SPLIT.is_irreducible),
        exact="no ¦ not irreducible ¦ reducible ¦ No, state 4 is absorbing",
        wrong="yes ¦ irreducible",
    ),
    *group(
        sc.explain(WEATHER.stationary_distribution),
        exact=r"""
        (2/3, 1/3) ¦ [2/3 1/3] ¦ 2/3, 1/3 ¦ 2/3 1/3 ¦ 2/3; 1/3 ¦ π = (⅔, ⅓) ¦ (1/3)(2, 1) ¦ (2, 1)/3 ¦ (2/3, 1/3)^T
        rainy: 1/3, dry: 2/3 ¦ {"dry": "2/3", "rainy": "1/3"} ¦ π_dry = 2/3, π_rainy = 1/3 ¦ Dry -> 2/3; Rainy -> 1/3
        \begin{pmatrix} \frac23 & \frac13 \end{pmatrix} ¦ \frac13\begin{bmatrix}2\\1\end{bmatrix} ¦ 2/3 and 1/3
        \pi = \left(\frac{2}{3}, \frac{1}{3}\right) ¦ (π_rainy, π_dry) = (1/3, 2/3) ¦ π(dry) = 2/3⏎π(rainy) = 1/3
        c(2/3, 1/3)
        (2/3)(1, 0) + (1/3)(0, 1)
        """,
        rounded="(0.67, 0.33) ¦ [.667 .333] ¦ 66.7%, 33.3% ¦ (2/3, 0.33) ¦ dry 67%, rainy 33%",
        wrong="(1/3, 2/3) ¦ (2, 1) ¦ (1/2, 1/2) ¦ (0.66, 0.34) ¦ (0.7, 0.3) ¦ 2/3 ¦ (2/3, 1/3, 0) ¦ "
        "dry: 1/3, rainy: 2/3 ¦ dry: 2/3",
        unreadable="(2/3, ) + ¦ (0,67, 0,33) ¦ dry: 2/3, snowy: 1/3 ¦ dry: 2/3, dry: 1/3 ¦ (2/3, 1/3",
    ),
    *group(
        THREE.stationary_distribution(),
        exact="(2/9, 4/9, 1/3) ¦ π1 = 2/9, π2 = 4/9, π3 = 3/9 ¦ π₃ = 1/3, π₁ = 2/9, π₂ = 4/9 ¦ 1/9 * [2, 4, 3]",
        wrong="π1 = 4/9, π2 = 2/9, π3 = 1/3 ¦ (2/9, 4/9)",
    ),
    *group(
        TWO.stationary_distribution(),
        exact=r"(b/(a+b), a/(a+b)) ¦ (b, a)/(a+b) ¦ \frac{1}{a+b}(b, a) ¦ [1 - a/(a+b), a/(a+b)]",
        wrong="(a/(a+b), b/(a+b)) ¦ (b, a) ¦ (1, a/b)",
    ),
    *group(
        sc.explain(SPLIT.stationary_distribution),
        exact="(2/3, 1/3, 0, 0) ¦ (0, 0, 0, 1) ¦ (1/3, 1/6, 0, 1/2) ¦ (2a/3, a/3, 0, 1-a) ¦ not unique ¦ "
        "(0.4, 0.2, 0, 0.4)",
        rounded="(0.67, 0.33, 0, 0) ¦ (0.33, 0.17, 0, 0.50)",
        wrong="(1/4, 1/4, 1/4, 1/4) ¦ (2/3, 1/3, 0, 1) ¦ (4/3, 2/3, 0, -1) ¦ (1/3, 2/3, 0, 0) ¦ (0, 0, 0, 0) ¦ "
        "does not exist",
    ),
    *group(
        sc.explain(CYCLE.limiting_distribution, 0),
        exact="does not exist ¦ DNE ¦ There is no limit ¦ It doesn't exist, the chain is periodic ¦ none",
        wrong="(1/3, 1/3, 1/3)",
    ),
    *group(
        WEATHER.transition_matrix(2),
        exact=r"""
        [11/16 5/16; 5/8 3/8] ¦ [[11/16, 5/16], [10/16, 6/16]] ¦ (1/16)[11 5; 10 6] ¦ 11/16 5/16⏎5/8 3/8
        P^2 = \begin{pmatrix} 0.6875 & 0.3125 \\ 0.625 & 0.375 \end{pmatrix} ¦ {{11/16, 5/16}, {5/8, 3/8}}
        rainy: (5/8, 3/8), dry: (11/16, 5/16)
        """,
        rounded="[.69 .31; .63 .38]",
        wrong="[11/16 5/8; 5/16 3/8] ¦ [9/16 1/16; 1/4 1/4] ¦ [11/16 5/16] ¦ [11 5; 10 6] ¦ [.69 .31; .62 .39]",
    ),
    *group(
        sc.explain(SPLIT.communicating_classes),
        exact=r"{1,2}, {3}, {4} ¦ {{4}, {3}, {2, 1}} ¦ \{1,2\},\{3\},\{4\} ¦ [[1,2],[3],[4]] ¦ "
        r"{1,2} closed, {3} open, {4} closed",
        wrong="{1,2}, {3,4} ¦ {1,2}, {4} ¦ {1}, {2}, {3}, {4} ¦ {1,2,3}, {4}",
    ),
    *group(SPLIT.recurrent_classes(), exact="{4} and {1, 2} ¦ C1 = {1,2}, C2 = {4}", wrong="{1,2} ¦ {1,2}, {3}, {4}"),
    *group(sc.explain(SPLIT.transient_states), exact="3 ¦ {3} ¦ state 3 ¦ [3]", wrong="{3, 4} ¦ none ¦ 4"),
    *group({"A", "B"}, exact="{B, A} ¦ A and B ¦ a, b", wrong="{A} ¦ {A, B, C} ¦ ∅"),
    *group("{1,2},{3}", exact="{3}, {1, 2}", wrong="{1}, {2, 3}"),
    *group("{{1,2},{3}}", exact="{3}, {1, 2}"),
    *group("{dry, rainy}", exact="rainy, dry", wrong="dry"),
    *group("dry: 2/3, rainy: 1/3", exact="rainy: 1/3, dry: 2/3", wrong="(1/3, 2/3)"),
    *group("[p 1-p; 1 0]", exact="[[p, 1-p], [1, 0]]", wrong="[p 1; 1-p 0]"),
    *group(sc.explain(WEATHER.distribution, 2, "dry", entry="rainy"), exact="5/16", wrong="11/16"),
    *group("1 - exp(-t)", exact="Integral(e^(-u), (u, 0, t))", wrong="Integral(e^(-u), (u, 0, 2t))"),
    *group(
        "1/3",
        exact='33 1/3% ¦ 100/3 % ¦ **1/3** ¦ "1/3" ¦ The probability is 1/3 ¦ Rational(1, 3) ¦ １/３',
        wrong="1/3% ¦ -0.33 ¦ 1/3 = 2/3 = 1/3",
        unreadable="not 1/3 ¦ The answer is not 1/3 ¦ x > 1/3 ¦ x ≠ 1/3 ¦ ±1/3",
    ),
    *group("1/2", wrong="0.500000000000001 ¦ 1/2 + 1e-400"),
    *group("2*p/3", rounded="0.67p", wrong="0.7p ¦ 0.66p ¦ 0.67p + 0.00010 ¦ 0.67p^1.1"),
    *group("(1/2)^n", exact="2^-n for n ≥ 1", wrong="2^-n + max(0, 5 - n) for n ≥ 10 ¦ 2^-n + max(0, n - 100)"),
    *group("0.19", wrong="0.25*0.75 ¦ 0.44^2"),
    *group([0, 4, 6], exact="(0, 4, 6) ¦ 0 4 6", wrong="(0, 6, 4) ¦ (0, 4, 7)"),
    *group(
        LAZY.eigenvalues(),
        exact="1, (1 ± i√3)/4 ¦ {1/4 - sqrt(3)i/4, 1, 1/4 + sqrt(3)i/4} ¦ 1, e^(iπ/3)/2, e^(-iπ/3)/2",
        wrong="1, (1 + i√3)/4 ¦ 1, (1 ± i√3)/2 ¦ 1, 1/4, 1/4",
    ),
    *group(
        KINDS,
        exact="""
        positive recurrent if p < 1/2, null recurrent if p = 1/2, transient if p > 1/2
        p > 0.5: transient; p = 0.5: null recurrent; p < 0.5: positive recurrent
        Transient for p > 1/2, null-recurrent for p = 1/2, and positive recurrent otherwise
        """,
        wrong="transient ¦ recurrent if p ≤ 1/2, transient if p > 1/2 ¦ "
        "positive recurrent if p ≤ 1/2, transient otherwise",
    ),
    *group({"transient": True}, exact="transient ¦ The chain is transient.", wrong="recurrent ¦ null recurrent"),
    *group(
        RETRY.first_passage("done", "try"),
        exact="p(1-p)^(k-1) ¦ P(T = n) = (1-p)^{n-1} p, n ≥ 1 ¦ Geometric(p) ¦ T ~ Geom(p) ¦ P(T > k) = (1-p)^k",
        wrong="p(1-p)^k ¦ Geometric(1-p) ¦ Poisson(p) ¦ Exp(p) ¦ 1/p",
    ),
    *group(
        MACHINE.first_passage("down", "up"),
        exact="λe^(-λt) ¦ f(x) = λ exp(-λx), x > 0 ¦ Exp(λ) ¦ F(t) = 1 - e^(-λt) ¦ Exponential(rate = λ) ¦ Gamma(1, λ)",
        wrong="e^(-λt) ¦ Exp(1/λ) ¦ Exp(μ) ¦ F(t) = λe^(-λt)",
    ),
]
