"""Poisson, Brownian and Gaussian processes, and martingales. Each row says what its size counts."""

import sympy
import sympy.stats

import symchain as sc

DIE = dict.fromkeys(range(1, 7), "1/6")
CLAIM = sympy.stats.Exponential("Y", 2)
SMOOTH = "exp(-(s - t)^2/2)"


def itself(_source, size):
    return size


def windows(source, size):
    return {(k, k + 1): source.randint(1, 3) for k in range(size)}


def observations(source, size):
    return {sympy.Rational(k, 2): source.randint(-5, 5) for k in range(1, size + 1)}


def shifts(source, size):
    lines = (f"({source.randint(1, 9)} + t, t < {k + 1})" for k in range(size))
    return f"Piecewise({', '.join(lines)}, (1, True))"


def rates(source, size):
    return source.sample(range(1, 3 * size), size)


def ruin(_source, size):
    return sc.models.gamblers_ruin(size, "1/3")


def forecast(_source, size):
    chain = ruin(None, 10)
    return chain, sc.doob_martingale(chain, "x^2", size)


def poisson():
    return sc.PoissonProcess("lambda")


QUERIES = {
    "`count`, cdf at this count": (50, itself, lambda n: poisson().at("t").cdf(n)),
    "`count`, order of a moment": (10, itself, lambda n: poisson().at("t").moment(n)),
    "`count`, given arrivals": (20, itself, lambda n: sc.PoissonProcess(2).count(0, 2, {(1, 3): n}).cdf(n // 2)),
    "`probability`, windows": (20, windows, lambda w: poisson().probability({x: f">= {n}" for x, n in w.items()})),
    "`probability`, count in two windows": (20, itself, lambda n: poisson().probability({(1, 4): n, (3, 5): n})),
    "`arrival_time`, given windows": (20, windows, lambda w: poisson().arrival_time(len(w), w).mean()),
    "`count`, pieces of a rate": (8, shifts, lambda rate: sc.PoissonProcess(rate).at(1000).mean()),
    "`arrival_time`, pieces of a rate": (4, shifts, lambda rate: sc.PoissonProcess(rate).arrival_time(1).mean()),
    "`count`, digits under a wave": (15, itself, lambda n: sc.PoissonProcess("exp(sin(t))").numeric(n).at(3).pmf(2)),
    "`race`, arrivals": (20, itself, lambda n: poisson().race(sc.PoissonProcess("mu"), n, n)),
    "`race` with a rising rate, arrivals": (2, itself, lambda n: sc.PoissonProcess("t").race(poisson(), n, n)),
    "`simulate`, arrivals": (5000, itself, lambda n: sc.PoissonProcess("1 + sin(t)").simulate(n, 1)),
    "Bernoulli `arrival_time`, given trials": (
        20,
        itself,
        lambda n: sc.BernoulliProcess("1/3").arrival_time(3, {n: 2}).mean(),
    ),
    "`compound` dice, median at this rate": (50, itself, lambda n: sc.PoissonProcess(n).compound(DIE).at(1).median()),
    "`compound` claims, cdf at this rate": (
        100,
        itself,
        lambda n: sc.PoissonProcess(n).compound(CLAIM).numeric(15).at(1).cdf(n // 2),
    ),
    "`random_sum`, most terms": (10, itself, lambda n: sc.random_sum(sc.BernoulliProcess("1/3").at(n), DIE).cdf(n)),
    "clocks, `maximum`": (4, rates, lambda r: sc.ExponentialClocks(r).maximum().mean()),
    "clocks, `sum`": (10, rates, lambda r: sc.ExponentialClocks(r).sum().pdf("t")),
    "Brownian `at`, observations": (100, observations, lambda data: sc.BrownianMotion().at("7/4", data).cdf(0)),
    "`combination`, times": (20, observations, lambda data: sc.BrownianMotion().combination(data).variance()),
    "Brownian `probability`, digits": (
        15,
        itself,
        lambda n: sc.BrownianMotion().numeric(n).probability({1: "> 1", 2: "< 0"}),
    ),
    "`maximum`, order of a moment": (2, itself, lambda n: sc.BrownianMotion(1).maximum("t").moment(n)),
    "`first_passage`, digits of a median": (
        15,
        itself,
        lambda n: sc.BrownianMotion(1).numeric(n).first_passage([-1, 2]).median(),
    ),
    "exact regression, points": (
        6,
        observations,
        lambda data: sc.GaussianProcess(0, "1/(1 + (s - t)^2)").at("7/4", data).mean(),
    ),
    "numeric regression, points": (
        40,
        observations,
        lambda data: sc.GaussianProcess(0, SMOOTH, noise="0.1").numeric(15).at("7/4", data).mean(),
    ),
    "`simulate` a bridge, steps": (80, itself, lambda n: sc.BrownianMotion().bridge().simulate(1, 1, steps=n)),
    "urn, draws": (50, itself, lambda n: sc.PolyaUrn(2, 3, 2).draws(n).cdf(n // 2)),
    "product, factors": (20, itself, lambda n: sc.IndependentProduct({2: "p", "1/2": "1 - p"}).at(n).cdf(1)),
    "`is_martingale`, states": (100, ruin, lambda chain: sc.is_martingale(chain, "2^x")),
    "`is_martingale`, times of a table": (20, forecast, lambda pair: sc.is_martingale(*pair)),
    "`optional_stopping`, states": (50, ruin, lambda c: sc.optional_stopping(c, "x + n/3", 3, {0, len(c) - 1})),
    "`doob_martingale`, states": (20, ruin, lambda chain: sc.doob_martingale(chain, "x^2", 20)),
    "`explain` a combination, times": (
        5,
        observations,
        lambda data: sc.explain(sc.BrownianMotion().combination, data).latex(),
    ),
}
