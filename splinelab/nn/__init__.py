"""Deep splines: a learnable activation for torch, small networks, and a trainer for many of them at once."""

from .box_spline import BoxSpline
from .lipschitz import lipschitz_bound
from .measures import count_parameters, optimality_ratios, penalty, sparsify
from .network_fit import NetworkFit, NetworkProblem, fit_network
from .networks import network
from .spline import DeepSpline
from .training import Training

__all__ = [
    "BoxSpline",
    "DeepSpline",
    "NetworkFit",
    "NetworkProblem",
    "Training",
    "count_parameters",
    "fit_network",
    "lipschitz_bound",
    "network",
    "optimality_ratios",
    "penalty",
    "sparsify",
]
