"""A knight starts in a corner of an empty chessboard and moves at random. When is it back?"""

from itertools import combinations, product

import symchain as sc

squares = list(product(range(8), repeat=2))
moves = [(a, b) for a, b in combinations(squares, 2) if abs((a[0] - b[0]) * (a[1] - b[1])) == 2]
knight = sc.MarkovChain.from_graph(moves)

# A walk on a graph is at each square in proportion to its number of moves.
share = knight.stationary_distribution()[0, 0]
return_time = knight.mean_return_time((0, 0))

print("It spends", share, "of its time in that corner, and returns after", return_time, "moves on average.")
print("It changes colour at every move, so the period is", knight.period())
