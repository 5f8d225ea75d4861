"""Solvers for logistic regression, the SVM and kernels. Start at newton.py."""
