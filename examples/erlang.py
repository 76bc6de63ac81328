"""Erlang's formulas for a call centre, where a calls arrive in the mean time that one lasts."""

import symchain as sc

lost = sc.Queue("a", 1, servers=3, capacity=3).blocking_probability()
print("With 3 lines and no holding, a call is lost with probability", sc.pretty(lost))

delayed = sc.Queue("a", 1, servers=3, assume="a < 3").waiting_probability()
print("If callers hold, one has to wait with probability", sc.pretty(delayed))

lines = next(s for s in range(1, 100) if sc.Queue(10, 1, servers=s, capacity=s).blocking_probability() < 0.01)
print("At a = 10, losing fewer than 1 call in 100 takes", lines, "lines.")
