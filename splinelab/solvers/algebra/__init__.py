"""Linear systems that several solvers share."""
