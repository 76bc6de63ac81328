"""Two heads in a row against two tails in a row, with a biased coin."""

import symchain as sc

# The state is as much of either pattern as has just been seen.
coin = sc.models.patterns(["HH", "TT"], {"H": "p", "T": "1 - p"})

heads_first = coin.hitting_probability("HH", start="")
tosses = coin.mean_absorption_time(start="")

print("Two heads come first with probability", sc.pretty(heads_first))
print("The mean number of tosses is", sc.pretty(tosses))
print("A fair coin takes longest:", tosses.subs("p", "1/2"))
