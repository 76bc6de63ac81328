"""Will a family name die out? That has the least probability that the generating function leaves fixed."""

import symchain as sc

splitting = sc.BranchingProcess({0: "1 - p", 2: "p"}).extinction_probability()
print("With two children or none:", sc.pretty(splitting))

three = sc.BranchingProcess(["1/8", "3/8", "3/8", "1/8"])
print("With three children, of whom each keeps the name with even chances:", sc.pretty(three.extinction_probability()))
print("By the second generation:", three.extinction_probability(by=2))

poisson = sc.BranchingProcess(pgf="exp(2(s - 1))").extinction_probability()
print("With a Poisson number of mean 2:", sc.pretty(poisson), "≈", poisson.evalf(6))
