"""Ehrenfest's urn: at each step one of the molecules, chosen at random, changes sides."""

import symchain as sc

MOLECULES = 20
urn = sc.models.ehrenfest(MOLECULES)

# Every state recurs, yet diffusion looks irreversible: the way to balance is short, and the way back very long.
to_balance = urn.mean_hitting_time(MOLECULES // 2, start=0)
to_empty = urn.mean_hitting_time(0, start=MOLECULES // 2)

print("The chain is reversible:", urn.is_reversible())
print("An empty side recurs every", urn.mean_return_time(0), "steps on average.")
print("From empty to balanced takes", to_balance.evalf(4), "steps, and back", to_empty.evalf(7))
