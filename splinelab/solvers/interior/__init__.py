"""The interior-point method, for a penalty that adds up sizes: of numbers, as in ℓ1, or of vectors in the plane.

interior_point.py   the solver for ℓ1, with any H and L
sparsify.py         the tilt that makes its solution sparse
central_path.py     how far to follow the path, and which jumps are then real
newton.py           the method itself: a first point, and the step from each point to the next
mehrotra.py         where that step aims, and how far it goes
cones.py            the inequalities that it must respect
equations.py        the linear system that it solves
"""
