"""Machines fail at rate λ each, and one mechanic repairs them at rate μ."""

import symchain as sc

machine = sc.ContinuousChain({"up": {"down": "lambda"}, "down": {"up": "mu"}})
available = machine.distribution("t", start="up")["up"]
print("One machine is up at time t with probability", sc.pretty(available))

# With three machines, the broken ones form a queue that has a finite population.
shop = sc.Queue("lambda", "mu", population=3)
idle = shop.stationary_distribution().pmf(0)
print("With three, the mechanic is idle for a share", sc.pretty(idle))
print("and the mean number broken is", sc.pretty(shop.mean_number()))
