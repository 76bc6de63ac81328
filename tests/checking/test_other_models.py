"""Typed answers to questions on infinite chains, Poisson and Brownian processes, and applications. Model-labelled."""

import pytest

import symchain as sc
from tests.checking.table import group

QUEUE, WALK = sc.Queue("lambda", "mu"), sc.RandomWalk("p")
FAMILY, SPLITTING = sc.BranchingProcess({0: "1/4", 1: "1/4", 2: "1/2"}), sc.BranchingProcess({0: "1-p", 2: "p"})
ARRIVALS, MOTION, DRIFTING = sc.PoissonProcess("lambda"), sc.BrownianMotion(), sc.BrownianMotion("mu", "sigma^2")
HIDDEN = sc.HiddenMarkovModel(
    sc.MarkovChain("[.7 .3;.4 .6]", ["H", "L"]),
    {"H": {"a": ".9", "b": ".1"}, "L": {"a": ".2", "b": ".8"}},
    ["1/2", "1/2"],
)
TIED = sc.HiddenMarkovModel(
    sc.MarkovChain("[.5 .5;.5 .5]", ["H", "L"]),
    {"H": {"a": ".5", "b": ".5"}, "L": {"a": ".5", "b": ".5"}},
    ["1/2", "1/2"],
)
CHOICE = sc.MDP(
    {"s": {"stay": {"s": 1}, "go": {"t": 1}}, "t": {"stay": {"t": 1}, "go": {"s": 1}}}, {"s": 0, "t": 1}, "1/2"
)
EVEN = sc.MDP({"s": {"a": {"t": 1}, "b": {"t": 1}, "c": {"s": 1}}, "t": {"stay": {"t": 1}}}, {"s": 0, "t": 1}, "1/2")

TABLE = [
    *group("repair", exact="repair ¦ Repair.", wrong="run", unreadable="I would repair it"),
    *group("Piecewise((1, t < 2))", exact="1 if t < 2"),
    *group(
        MOTION.at(4).quantile("19/20"),
        exact=r"2Φ⁻¹(0.95) ¦ 2\Phi^{-1}(19/20) ¦ 2qnorm(.95)",
        rounded="3.29 ¦ 2(1.645)",
        wrong="2Φ⁻¹(0.975)",
    ),
    *group(
        QUEUE.stationary_distribution(),
        exact="(1-λ/μ)(λ/μ)^n ¦ π_n = (1-ρ)ρ^n, where ρ = λ/μ ¦ Geometric(1 - λ/μ) ¦ (1-λ/μ)(λ/μ)^k for λ < μ ¦ "
        "pi_j = (mu-lambda) lambda^j/mu^(j+1), j = 0, 1, 2, ...",
        wrong="(λ/μ)^n ¦ (1-μ/λ)(μ/λ)^n ¦ (1-λ/μ)(λ/μ)^(n-1)",
    ),
    *group(
        QUEUE.mean_number(), exact="λ/(μ-λ) if λ<μ ¦ λ/(μ-λ) if λ<μ, ∞ otherwise", wrong="λ/(μ-λ) ¦ 1/(μ-λ) ¦ μ/(λ-μ)"
    ),
    *group(
        QUEUE.classify(),
        exact="positive recurrent if λ<μ, null recurrent if λ=μ, transient if λ>μ",
        wrong="positive recurrent",
    ),
    *group(FAMILY.extinction_probability(), exact="1/2", wrong="1 ¦ 1/4", unreadable="1/2 or 1"),
    *group(
        FAMILY.classify(),
        exact="supercritical ¦ Super-critical ¦ supercritical, since m = 5/4 > 1",
        wrong="subcritical",
    ),
    *group(SPLITTING.extinction_probability(), exact="min(1,(1-p)/p)", wrong="(1-p)/p ¦ 1"),
    *group(SPLITTING.pgf("s", 2), exact="1-p+p(1-p+ps^2)^2", wrong="1-p+ps^2"),
    *group(SPLITTING.variance("n"), exact="4p(1-p)(2p)^(n-1)((2p)^n-1)/(2p-1)", wrong="4p(1-p)n"),
    *group(
        sc.BranchingProcess(pgf="exp(2(s-1))").extinction_probability(),
        exact="-W(-2e^-2)/2",
        rounded="0.203 ¦ 0.2032",
        wrong="0.21 ¦ 1",
    ),
    *group(WALK.return_probability(0), exact="1-|1-2p| ¦ 2min(p,1-p) ¦ 1 - sqrt(1-4p(1-p))", wrong="2p ¦ 1"),
    *group(
        WALK.hitting_probability("N", "i", 0),
        {"assume": "0 < i < N"},
        exact="(1-((1-p)/p)^i)/(1-((1-p)/p)^N)",
        wrong="i/N ¦ (1-(p/(1-p))^i)/(1-(p/(1-p))^N)",
    ),
    *group(
        WALK.at("n", 0).pmf(0), exact="C(n,n/2)(p(1-p))^(n/2) if n even, 0 otherwise", wrong="C(n,n/2)(p(1-p))^(n/2)"
    ),
    *group(
        ARRIVALS.count(0, "t"),
        exact="Poisson(λt) ¦ e^(-λt)(λt)^k/k! ¦ P(N(t) = n) = \\frac{(\\lambda t)^n e^{-\\lambda t}}{n!} ¦ "
        "N(t) ~ Po(λt) ¦ Poisson with mean λt",
        wrong="Poisson(λ) ¦ e^(-λ)λ^k/k!",
    ),
    *group(ARRIVALS.arrival_time(3), exact="Gamma(3, λ) ¦ λ^3 t^2 e^(-λt)/2 ¦ Erlang(3,λ) ¦ Γ(3, λ)", wrong="Exp(3λ)"),
    *group(
        ARRIVALS.arrival_time("n").pdf("t"),
        exact="λ^n t^(n-1) e^(-λt)/(n-1)! ¦ λe^(-λt)(λt)^(n-1)/Γ(n)",
        wrong="λ^n t^n e^(-λt)/n!",
    ),
    *group(
        ARRIVALS.arrival_time("n").sf("t"),
        exact="\\sum_{k=0}^{n-1} e^{-λt}(λt)^k/k!",
        wrong="\\sum_{k=0}^{n} e^{-λt}(λt)^k/k!",
    ),
    *group(
        ARRIVALS.covariance("s", "t"),
        exact="λ min(s,t) ¦ λ(s ∧ t) ¦ λ\\min\\{s,t\\} ¦ λs if s<t else λt",
        wrong="λs ¦ λ max(s,t)",
    ),
    *group(
        MOTION.at("t"),
        exact="N(0,t) ¦ \\mathcal{N}(0, t) ¦ e^(-x^2/(2t))/sqrt(2πt) ¦ Normal with mean 0 and variance t",
        wrong="N(0,t^2) ¦ N(0,1) ¦ e^(-x^2/t)/sqrt(πt)",
    ),
    *group(DRIFTING.at("t"), exact="N(μt, σ²t)", wrong="N(|μ|t, σ²t) ¦ N(μt, σt)"),
    *group(
        MOTION.maximum("t").sf("a"),
        exact="2(1-Φ(a/√t)) ¦ 2Φ(-a/sqrt(t)) ¦ 2 - 2\\Phi\\left(\\frac{a}{\\sqrt{t}}\\right)",
        wrong="1-Φ(a/√t) ¦ 2(1-Φ(a/t))",
    ),
    *group(MOTION.maximum(4).sf(1), exact="2(1-Φ(0.5)) ¦ 2 P(Z > 1/2)", rounded="0.617"),
    *group(sc.BrownianMotion(1, 4).maximum(1).sf(2), exact="1-Φ(1/2) + e Φ(-3/2)", rounded="0.49"),
    *group(
        DRIFTING.hitting_probability(1, -1),
        exact="1/(1+e^(-2μ/σ²)) ¦ (e^(2μ/σ^2)-1)/(e^(2μ/σ^2)-e^(-2μ/σ^2))",
        wrong="1/2 ¦ 1/(1+e^(2μ/σ²))",
    ),
    *group(HIDDEN.viterbi("aab"), exact="H, H, L ¦ HHL ¦ H -> H -> L ¦ (H,H,L)", wrong="HLH ¦ H,L"),
    *group(HIDDEN.viterbi("ab").path, exact="H, L ¦ HL", wrong="(L, H)"),
    *group(TIED.viterbi("ab"), exact="HH ¦ LH"),
    *group(HIDDEN.filter("ab"), rounded="(0.82, 0.18), (0.19, 0.81)"),
    *group(HIDDEN.likelihood("ab"), exact="0.1915", rounded="0.19"),
    *group(CHOICE.solve(), exact="s: go, t: stay ¦ (go, stay) ¦ π(s) = go, π(t) = stay", wrong="s: stay, t: stay"),
    *group(EVEN.solve(), exact="s: a, t: stay ¦ s: b, t: stay", wrong="s: c, t: stay"),
    *group(CHOICE.solve().values, exact="(1,2) ¦ V(s) = 1, V(t) = 2 ¦ V*(s)=1, V*(t)=2"),
    *group(CHOICE.q_values(CHOICE.solve().values), exact="[1/2 1; 2 3/2]"),
    *group(sc.pagerank({"a": ["b"], "b": ["a", "c"], "c": ["a"]}), rounded="a: 0.397, b: 0.388, c: 0.215"),
    *group(sc.is_martingale(WALK, "x - n(2p-1)"), exact="yes", wrong="no"),
    *group(sc.is_martingale(WALK, "x"), exact="only if p = 1/2 ¦ iff p=0.5", wrong="yes"),
    *group(sc.metropolis_hastings(sc.MarkovChain("[0 1;1 0]"), {0: 1, 1: 2}), exact="[0 1; 1/2 1/2]"),
]


@pytest.mark.parametrize(("text", "key", "options", "kind"), TABLE, ids=[row[0][:40] for row in TABLE])
def test_typed_answer(text, key, options, kind):
    verdict = sc.check(text, key, **options)
    assert verdict.kind == kind, verdict


def test_a_key_that_no_text_can_match_is_an_error():
    with pytest.raises(sc.ModelError, match="cannot be checked"):
        sc.check("1", sc.ContinuousChain([[-1, 1], [2, -2]]).forward_equations())
