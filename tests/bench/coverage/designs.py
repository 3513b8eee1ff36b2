"""The simulated populations."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit

from tests.bench.coverage.population import Population, seeded

SIZE = 10_000
UNIT_COUNTS = (10, 20, 50, 100, 200, 500)


def outcomes(shares: dict[float, float]) -> np.ndarray:
    """Differences in exactly these shares; the rest are ties."""
    changed = np.repeat(list(shares), [round(share * SIZE) for share in shares.values()])
    return np.concatenate([changed, np.zeros(SIZE - len(changed))])


def pass_rates(rng: np.random.Generator, effect: np.ndarray, repeats: int) -> tuple[np.ndarray, np.ndarray]:
    """Both runs' scores on cases of very mixed difficulty, with the candidate ahead by `effect` in log odds."""
    ease = rng.normal(1, 2.5, len(effect))
    return rng.binomial(repeats, expit(ease)) / repeats, rng.binomial(repeats, expit(ease + effect)) / repeats


def changes(rng: np.random.Generator, effect: np.ndarray, repeats: int = 1) -> np.ndarray:
    baseline, candidate = pass_rates(rng, effect, repeats)
    return candidate - baseline


def unequal_sizes(rng: np.random.Generator, count: int = SIZE) -> np.ndarray:
    return np.ceil(rng.lognormal(0.8, 1, count)).astype(int)


def binary() -> Iterator[Population]:
    pairs = [(0.01, 0.01), (0.05, 0.05), (0.2, 0.2), (0.02, 0), (0.06, 0.02), (0.15, 0.05), (0.3, 0.02), (0.6, 0.05)]
    for gain, loss in pairs:
        yield Population("binary", f"{gain:.0%} gains, {loss:.0%} losses", outcomes({1: gain, -1: loss}))


def repeated() -> Iterator[Population]:
    rng = seeded("repeated")
    for repeats in (3, 10):
        shifted = Population("repeated", f"{repeats} repeats", changes(rng, rng.normal(0.5, 1, SIZE), repeats))
        fixed = changes(rng, 6.0 * (rng.random(SIZE) < 0.1), repeats)
        yield from (shifted, shifted.mirrored(), Population("repeated", f"{repeats} repeats, a tenth fixed", fixed))


def grouped() -> Iterator[Population]:
    rng = seeded("grouped")
    equal, unequal = np.full(SIZE, 4), unequal_sizes(rng)

    def population(name: str, sizes: np.ndarray, effect: np.ndarray) -> Population:
        return Population("grouped", name, changes(rng, np.repeat(effect, sizes)), sizes)

    related = population("unequal related groups", unequal, rng.normal(0.5, 1.5, SIZE))
    yield from (related, related.mirrored())
    yield replace(related, name="unequal groups weighted equally", weighting="groups")
    yield population("equal related groups", equal, rng.normal(0.5, 1.5, SIZE))
    yield population("unequal unrelated groups", unequal, np.zeros(SIZE)).mirrored()
    yield population("large groups gain more", unequal, np.log(unequal) - 1 + rng.normal(0, 0.5, SIZE))


def weighted() -> Iterator[Population]:
    rng = seeded("weighted")
    for spread, name in ((0.5, "mild weights"), (1.5, "very uneven weights")):
        weights = rng.lognormal(0, spread, SIZE)
        population = Population("weighted", name, changes(rng, np.full(SIZE, 0.5)), weights=weights)
        yield from (population, population.mirrored())
    weights = rng.lognormal(0, 1, SIZE)
    yield Population("weighted", "heavy cases gain more", changes(rng, np.log(weights)), weights=weights)
    tiers = rng.choice([1.0, 10.0], SIZE, p=[0.9, 0.1])
    yield Population("weighted", "two tiers, rare changes", outcomes({1: 0.04, -1: 0.01}), weights=tiers)
    sizes = rng.integers(1, 6, SIZE)
    differences = changes(rng, np.repeat(rng.normal(0.5, 1, SIZE), sizes))
    yield Population("weighted", "weights and groups", differences, sizes, rng.lognormal(0, 1, len(differences)))


def likert() -> Iterator[Population]:
    for name, shares in {
        "no change": {1: 0.2, -1: 0.2, 2: 0.03, -2: 0.03},
        "no change, skewed": {1: 0.24, -1: 0.08, -2: 0.05, -3: 0.02},
        "a gain": {2: 0.06, 1: 0.28, -1: 0.1},
        "mostly ties": {1: 0.05, -1: 0.02, 3: 0.01},
    }.items():
        yield Population("Likert", name, outcomes(shares), score_range=4.0)


def cost() -> Iterator[Population]:
    rng = seeded("cost")
    for spread in (0.5, 1.0, 1.5):
        differences = rng.lognormal(0, spread, SIZE) * (rng.lognormal(-0.2, spread / 2, SIZE) - 1)
        yield Population("cost", f"lognormal {spread}", differences, score_range=None)


def bounded() -> list[Population]:
    return [*binary(), *repeated(), *grouped(), *weighted(), *likert()]


def rare_harm() -> Iterator[Population]:
    """Harm that a small sample often misses, behind steady small gains. No method can see what is not there."""
    rng = seeded("rare harm")
    smooth = np.where(np.arange(SIZE) < 0.03 * SIZE, -1.0, rng.normal(0.03, 0.1, SIZE))
    yield Population("rare harm", "3% of smooth scores collapse", smooth)
    ruined = np.repeat(np.arange(SIZE) < 0.05 * SIZE, 20)
    differences = np.where(ruined, -1.0, changes(rng, np.full(len(ruined), 0.5)))
    yield Population("rare harm", "5% of groups of 20 collapse", differences, np.full(SIZE, 20))
