import numpy as np
import pytest

import splinelab as sl

MATRICES = np.random.default_rng(0).normal(size=(20, 3, 2))


@pytest.mark.parametrize(("p", "name"), [(1, "nuc"), (2, "fro"), (np.inf, 2)])
def test_named_norms(p, name):
    assert np.allclose(sl.schatten_norm(MATRICES, p), np.linalg.norm(MATRICES, name, axis=(1, 2)))


@pytest.mark.parametrize(("p", "q"), [(1, np.inf), (1.25, 5), (2, 2), (1001, 1.001), (np.inf, 1)])
@pytest.mark.parametrize("A", [MATRICES, 50 * np.eye(2), np.ones((2, 2)), np.zeros((2, 2))])
def test_duality_map_has_equal_size_and_attains_hoelder(A, p, q):
    J, size = sl.duality_map(A, p), sl.schatten_norm(A, p)
    assert np.allclose(sl.schatten_norm(J, q), size)
    assert np.allclose(np.sum(J * A, axis=(-1, -2)), size**2)


def test_duality_map_inverts_and_keeps_rank():
    assert np.allclose(sl.duality_map(sl.duality_map(MATRICES, 3), 1.5), MATRICES)
    assert np.allclose(sl.duality_map([[2, 0], [0, 0]], 1), [[2, 0], [0, 0]])
    with pytest.raises(ValueError, match="p must be"):
        sl.schatten_norm(np.eye(2), 0.5)
