"""The interior-point method for an ℓ1 penalty, and the tilt that makes its solution sparse."""
