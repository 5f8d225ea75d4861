"""Chapters 08 to 13."""

from collections.abc import Iterator

import numpy as np

from ._check import Case, exercise


@exercise
def fewest() -> Iterator[Case]:
    yield Case(([1, 1, 1, -1, -1],), 3, "Each run of one sign needs half its length, rounded up.")
    yield Case(([1, 0, 1],), 2, "Count run by run.", {"A zero ends a run: the sample there must stay on the line.": 1})


@exercise
def steepest() -> Iterator[Case]:
    slips = {"A fall is as steep as a rise.": 2.0}
    yield Case((np.array([0.0, 1, 1.5]), np.array([0.0, 2, 0])), 4.0, "Only neighbours matter.", slips)


@exercise
def cheapest_neuron() -> Iterator[Case]:
    slips = {"The product is right, but the cost is least when the two sizes are equal.": (-4.0, 1.0)}
    yield Case((-4.0,), (-2.0, 2.0), "Minimise (v² + w²)/2 with v·w = a and w > 0.", slips)


@exercise
def kernel_matrix() -> Iterator[Case]:
    arguments = np.array([0.0, 2]), np.array([0.0, 1, 4]), 2.0, 1.0
    slips = {"Take the absolute value of the distance.": np.exp([[0, 0.5, 2], [-1, -0.5, 1]])}
    yield Case(
        arguments, np.exp([[0, -0.5, -2], [-1, -0.5, -1]]), "One row for each x, one column for each centre.", slips
    )


@exercise
def first_atom() -> Iterator[Case]:
    G, y = np.array([[1.0, 0, 2], [0, 3, 0]]), np.array([1.0, -1])
    yield Case((G, y), (1, 6.0), "At a = 0 the pull on the atoms is 2Gᵀy.", {"A negative pull counts too.": (2, 4.0)})


@exercise
def large_coefficients() -> Iterator[Case]:
    slips = {"Those are all the non-zero ones; the slides count fewer.": 4}
    yield Case((np.array([-10, 0.5, 0, 2, 1.5]),), 3, "Compare sizes with a tenth of the largest size.", slips)


@exercise
def neuron_htv() -> Iterator[Case]:
    slips = {"The slope jumps by |v| times the length of w.": 4.0}
    yield Case((-2.0, np.array([3.0, 4]), 0.0), 20.0, "Multiply the jump in slope by the crease's length.", slips)
    yield Case((1.0, np.array([0.0, 5]), 3.0), 8.0, "The crease lies |b|/‖w‖ from the centre.")


@exercise
def crease_estimate() -> Iterator[Case]:
    z = np.abs(np.add.outer(np.arange(-1.0, 2), np.zeros(4)))
    hint = "Add up the absolute second differences along both axes."
    yield Case((z,), 8.0, hint)
    yield Case((z.T,), 8.0, hint, {"You have only one of the two axes.": 0.0})


@exercise
def gaussian_htv() -> Iterator[Case]:
    hint = "Stretching the plane does not change the HTV."
    yield Case((1.0, 1.0), 8 * np.pi / np.sqrt(np.e), "The chapter gives it for a unit Gaussian.", tolerance=1e-3)
    yield Case((-2.0, 3.0), 16 * np.pi / np.sqrt(np.e), hint, tolerance=1e-3)


@exercise
def knot_budget() -> Iterator[Case]:
    slips = {"The free polynomials of the two parts overlap: count them once.": 5}
    yield Case((10, 1, 4), 6, "Subtract the dimension of the space that costs nothing.", slips)


@exercise
def cheaper_as_step() -> Iterator[Case]:
    hint = "A ramp of that width has two knots, each of height/width."
    yield Case((1.0, 0.03, 0.05), True, hint)
    yield Case((1.0, 0.03, 0.1), False, hint)


@exercise
def leftover_matrix() -> Iterator[Case]:
    slips = {"That is the part that the smooth component explains; we want what it leaves.": [[0.8, 0], [0, 0]]}
    yield Case((np.array([[2.0], [0]]), 1.0), [[0.2, 0], [0, 1]], "Solve for c, and put it back.", slips)


@exercise
def group_shrink() -> Iterator[Case]:
    v = np.array([[3.0, 4], [0.3, 0.4], [0, 0]])
    slips = {"That shrinks each coordinate alone; shrink each row's length.": [[2, 3], [0, 0], [0, 0]]}
    yield Case((v, 1.0), [[2.4, 3.2], [0, 0], [0, 0]], "Keep each row's direction, and mind rows of length 0.", slips)


@exercise
def polygon_penalty() -> Iterator[Case]:
    square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    slips = {"The curve is closed: the first and last points are corners too.": 2 * np.sqrt(2)}
    yield Case((square, 2), 4 * np.sqrt(2), "Take second differences around the loop.", slips)
    yield Case((square, 1), 8.0, "Use the ℓp norm of each row.")


@exercise
def worst_rotation() -> Iterator[Case]:
    slips = {"That is its ℓ1 norm as it lies now; turning it can cost more.": 7.0}
    yield Case((np.array([3.0, 4]),), 5 * np.sqrt(2), "At which angle is |cos| + |sin| largest?", slips)


@exercise
def tilted_prices() -> Iterator[Case]:
    slips = {"It is the small folds that must pay more.": [1, 1.05, 1.075]}
    yield Case((np.array([0.0, -1, 3]), 0.1, 1.0), [1.1, 1.05, 1.025], "Use the size of each fold.", slips)


@exercise
def longest_midpoint() -> Iterator[Case]:
    slips = {"That is the centroid, which would make ever thinner triangles.": [4 / 3, 2 / 3]}
    yield Case((np.array([[0.0, 0], [4, 0], [0, 2]]),), [2.0, 1], "Compare all three edges.", slips)
    yield Case((np.array([[0.0, 0], [1, 1], [6, 0]]),), [3.0, 0], "The last corner joins the first, too.")


@exercise
def box_parameters() -> Iterator[Case]:
    slips = {"A lattice of size P has P + 1 vertices to a side.": 70}
    yield Case((1, 8), 87, "Count the first layer, the surfaces, and the last layer with its bias.", slips)
    yield Case((3, 2), 43, "Each surface takes two neurons, and gives one output.")
