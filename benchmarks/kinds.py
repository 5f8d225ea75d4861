"""Kinds of data that people have. Each is a function from a random generator to a Draw."""

from typing import NamedTuple

import numpy as np
from numpy import cos, exp, pi, sin

FRESH = 2000  # rows on which the fit of a table is judged


class Draw(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    where: np.ndarray  # a fit is judged here: at the samples, or for a table on new rows
    truth: np.ndarray


def noisy(x, truth, sigma, rng):
    return Draw(x, truth + sigma * rng.normal(size=np.shape(truth)), x, truth)


def series(where, f, sigma):
    def draw(rng):
        x = where(rng)
        return noisy(x, f(x), sigma(x) if callable(sigma) else sigma, rng)

    return draw


def even(n, end=1.0):
    return lambda rng: np.linspace(0, end, n)


def uniform(n):
    return lambda rng: rng.random(n)


def vee(x):
    return np.abs(x - 0.5)


def wave(x):
    return sin(2 * pi * x)


def stairs(x):
    return (x > 0.2) - 1.5 * (x > 0.45) + 0.8 * (x > 0.8)


def copied(draw, times):
    def copies(rng):
        data = draw(rng)
        return data._replace(x=data.x.repeat(times, axis=0), y=data.y.repeat(times, axis=0))

    return copies


def heavy_tails(rng):
    x = rng.random(400)
    return Draw(x, wave(x) + 0.1 * rng.standard_t(3, 400), x, wave(x))


def counts(rng):
    x = np.arange(365.0)
    rate = 20 + 15 * sin(x / 30)
    return Draw(x, rng.poisson(rate), x, rate)


def rainfall(rng):
    day = np.arange(1000.0)
    chance = 0.2 + 0.15 * sin(day / 58)
    return Draw(day, (rng.random(1000) < chance) * rng.exponential(5, 1000), day, 5 * chance)


def ratings(rng):
    age = rng.integers(18, 70, 3000)
    chance = 0.5 + 0.3 * sin(age / 8)
    return Draw(age, 1 + rng.binomial(4, chance), age, 1 + 4 * chance)


def random_walk(rng):
    return noisy(np.arange(1000.0), np.cumsum(rng.normal(size=1000)), 2, rng)


def carbon(t):
    return 315 + 0.8 * t + 0.012 * t**2 + 3 * wave(t) + 0.8 * wave(2 * t + 0.3)


def far(n, at):
    return lambda rng: np.append(rng.random(n), at)


def clusters(rng):
    return np.concatenate([rng.random(150), 1000 + rng.random(150)])


SERIES = {
    "a straight line": series(uniform(100), lambda x: 2 * x, 0.2),
    "a V, 60 samples": series(uniform(60), vee, 0.05),
    "a wave, 30 samples": series(uniform(30), wave, 0.2),
    "a wave, 300 samples": series(uniform(300), wave, 0.2),
    "a wave, 10,000 samples": series(uniform(10_000), wave, 0.5),
    "faint noise": series(even(500), lambda x: exp(3 * x) * wave(2 * x), 1e-3),
    "loud noise": series(uniform(1000), wave, 2),
    "trend and wave": series(even(1000, 999), lambda t: abs(t - 500) / 50 + sin(t / 4), 0.1),
    "trend and a weekly cycle": series(even(730, 729), lambda t: sin(t / 60) + 0.3 * wave(t / 7), 0.05),
    "monthly carbon dioxide": series(even(529, 44), carbon, 0.3),
    "hourly, for a year": series(even(8760, 8759), lambda t: 10 * wave(t / 8760) + 3 * wave(t / 24), 1),
    "chirp": series(even(1000), lambda x: np.sqrt(x * (1 - x)) * wave(1.05 / (x + 0.05)), 0.05),
    "random walk": random_walk,
    "one isolated x": series(far(300, 2), wave, 0.1),
    "three isolated x": series(lambda rng: np.append(rng.random(300), [2.2, 3.4, 4.9]), wave, 0.1),
    "one x very far": series(lambda rng: np.append(np.linspace(0, 10, 100), 9999), sin, 0.1),
    "exponential x": series(lambda rng: rng.exponential(1, 300), lambda x: sin(3 * x), 0.1),
    "lognormal x": series(lambda rng: rng.lognormal(0, 1, 300), lambda x: sin(3 * np.log(x)), 0.1),
    "geometric x": series(lambda rng: np.geomspace(1, 1e5, 200), np.log10, 0.05),
    "two clusters": series(clusters, wave, 0.1),
    "each row three times": copied(series(uniform(60), vee, 0.1), 3),
    "ten replicates at each x": series(lambda rng: np.repeat(np.linspace(0, 1, 20), 10), wave, 0.3),
    "a rare spike": series(even(2000), lambda x: x + 3 * exp(-(((x - 0.6) / 0.002) ** 2)), 0.1),
    "a rare spike in 20,000": series(even(20_000), lambda x: x + 5 * exp(-(((x - 0.6) / 1e-4) ** 2)), 0.1),
    "steps": series(uniform(500), stairs, 0.1),
    "tall steps": series(uniform(500), stairs, 0.005),
    "noise that grows": series(uniform(500), lambda x: wave(2 * x), lambda x: 0.02 + 0.4 * x),
    "heavy tails": heavy_tails,
    "one noisy stretch": series(uniform(600), wave, lambda x: np.where(x > 0.8, 0.5, 0.05)),
    "counts": counts,
    "rainfall": rainfall,
    "ratings against age": ratings,
    "large offsets": series(lambda rng: 1.7e9 + 1e3 * rng.random(300), lambda x: 1e6 + wave(x / 500), 0.1),
}


def linear(samples, features, active, sigma, correlation=0.0, units=1.0, far_row=1.0):
    def draw(rng):
        X = rng.normal(size=(samples + FRESH, features)) + correlation * rng.normal(size=(samples + FRESH, 1))
        X[0] *= far_row
        truth = X[:, :active] @ rng.choice([-1.0, 1.0], active)
        X *= np.geomspace(1 / units, units, features)
        return Draw(X[:samples], truth[:samples] + sigma * rng.normal(size=samples), X[samples:], truth[samples:])

    return draw


TABLES = {
    "a small table": linear(20, 4, 3, 0.5),
    "a tall table": linear(300, 20, 5, 1),
    "a wide table": linear(80, 300, 5, 0.5),
    "correlated columns": linear(150, 40, 10, 2, correlation=2),
    "columns in unlike units": linear(200, 8, 8, 0.5, units=1e5),
    "one row far out": linear(100, 20, 10, 1, far_row=30),
    "each table row three times": copied(linear(60, 40, 5, 1), 3),
}


def labelled(draw):
    """The labels are the signs. Those of the new rows are noisy too, or the best error would be near 0."""

    def labels(rng):
        data = draw(rng)
        return data._replace(y=data.y > 0, truth=data.truth + 0.5 * rng.normal(size=FRESH) > 0)

    return labels


CLASSES = {
    "two classes": labelled(linear(200, 20, 5, 0.5)),
    "two classes, unlike units": labelled(linear(200, 4, 4, 0.5, units=1e4)),
}


def surface(where, f, sigma):
    def draw(rng):
        points = where(rng)
        return noisy(points, f(*points.T), sigma, rng)

    return draw


def hills(u, v):
    return sin(4 * u) * cos(4 * v)


SURFACES = {
    "hills": surface(uniform((300, 2)), hills, 0.1),
    "a roof with ripples": surface(
        uniform((1500, 2)), lambda u, v: 10 * vee(u) + 0.3 * sin(30 * u) * sin(30 * v), 0.05
    ),
    "one far point": surface(lambda rng: np.vstack([rng.random((300, 2)), [30, 30]]), hills, 0.05),
    "a 25:1 strip": surface(lambda rng: rng.random((600, 2)) * [25, 1], lambda u, v: sin(u) + v**2, 0.05),
}


def outline(samples, radius, sigma):
    def draw(rng):
        angle = np.linspace(0, 2 * pi, samples, endpoint=False)
        return noisy(angle, radius(angle)[:, None] * np.column_stack([cos(angle), sin(angle)]), sigma, rng)

    return draw


OUTLINES = {
    "an egg": outline(200, lambda angle: 1 + 0.2 * cos(angle), 0.03),
    "a 20-tooth gear": outline(600, lambda angle: 1 + 0.08 * np.tanh(3 * sin(20 * angle)), 0.005),
}
