"""The scaled random walk tends to Brownian motion, whose squared increments add up to the time."""

import sympy

import symchain as sc

walk, motion = sc.RandomWalk("1/2"), sc.BrownianMotion()
n, s, t = sympy.symbols("n s t", positive=True)

# After n steps of size 1/√n, the moment generating function tends to that of W(1).
scaled = walk.at(1, start=0).mgf(s / sympy.sqrt(n)) ** n
limit = sympy.exp(sympy.limit(sympy.log(scaled).expand(force=True), n, sympy.oo))
print(
    "The scaled walk's generating function tends to", sc.pretty(limit), "and W(1) has", sc.pretty(motion.at(1).mgf(s))
)

print("steps  P(S/√n ≤ 1)  P(max ≥ 1)")
for steps in (4, 16, 64, 256):
    law, level = walk.at(steps, start=0), sympy.sqrt(steps)
    below, peak = law.cdf(level), law.sf(level - 1) + law.sf(level)  # by reflection
    print(f"{steps:5}  {below.evalf(4)!s:11}  {peak.evalf(4)}")
print(f"limit  {motion.at(1).cdf(1).evalf(4)!s:11}  {motion.maximum(1).sf(1).evalf(4)}")

# The n increments over [0, t] are independent and alike, so their squares' means and variances add.
increment = motion.at(t / n)
variation_mean = n * increment.moment(2)
variation_variance = n * (increment.moment(4) - increment.moment(2) ** 2)
print("The quadratic variation has mean", sc.pretty(variation_mean), "and variance", sc.pretty(variation_variance))

path = [value for _, value in motion.simulate(3, seed=1, steps=10_000)]
squares = sum((path[i + 1] - path[i]) ** 2 for i in range(10_000))
print(f"On one path up to t = 3, in 10,000 steps, it is {squares:.3f}.")
