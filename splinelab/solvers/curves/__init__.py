"""The exact solver for closed curves. Each file uses only those below it, so read from the top:

closed_knots.py       which nodes are knots?
rounds.py             the best curve with knots at given nodes, and the forces on all the others
closed_parts.py       the matrices of that problem
sum_of_lengths.py     the interior-point method that solves it
newton_equations.py   the linear equations of each of its steps
block_matrix.py       and how their matrix is stored
"""
