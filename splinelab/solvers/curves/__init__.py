"""The exact solver for closed curves. Each file uses only those below it, so read from the top:

closed_knots.py       which nodes are knots?
rounds.py             the best curve with knots at given nodes, and the forces on all the others
closed_parts.py       the matrices of that problem
quick_equations.py    one way to solve with them
careful_equations.py  and a slower one, for when rounding defeats the first

Each round is solved by the interior-point method of interior/newton.py, the same that serves the ℓ1 penalty.
"""
