"""A gambler has 3 chips and needs 8. Should she stake one at a time, or as much as is of use?"""

import symchain as sc

GOAL, FORTUNE = 8, 3


def chance_of_winning(stake):
    def step(chips):
        if chips in (0, GOAL):
            return {chips: 1}
        return {chips + stake(chips): "p", chips - stake(chips): "1 - p"}

    return sc.MarkovChain.from_rule(FORTUNE, step).hitting_probability(GOAL, start=FORTUNE)


timid = chance_of_winning(lambda chips: 1)
bold = chance_of_winning(lambda chips: min(chips, GOAL - chips))

print("Timid play wins with probability", sc.pretty(timid))
print("Bold play wins with probability", sc.pretty(bold))
for p in ("2/5", "1/2", "3/5"):  # boldness pays only when the odds are against her
    print(f"At p = {p}: timid {timid.subs('p', p).evalf(3)}, bold {bold.subs('p', p).evalf(3)}")
