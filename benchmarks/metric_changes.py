"""How often the change-point search finds a planted change, and how often it calls noise one.

python benchmarks/metric_changes.py [TRIALS]
"""

import sys

import numpy as np

from sleuth.telemetry.remote.shifts import shifts

POINTS = 360


def remembering(random, memory):
    """Autoregressive noise with a standard deviation of 1."""
    values = [random.normal()]
    for shock in random.normal(0, (1 - memory**2) ** 0.5, POINTS - 1):
        values.append(memory * values[-1] + shock)
    return np.array(values)


def averaged(random, rates, window):
    """What `rate()` gives for events that come at random."""
    counts = random.poisson(np.concatenate([np.full(window - 1, rates[0]), rates]))
    return np.convolve(counts, np.ones(window) / window, "valid")


def cycle(random, period):
    return 20 * np.sin(2 * np.pi * (np.arange(POINTS) / period + random.random())) + random.normal(size=POINTS)


def with_gaps(random, values):
    start = random.integers(30, POINTS - 70)
    lost = (random.random(POINTS) < 0.1) | ((start <= np.arange(POINTS)) & (np.arange(POINTS) < start + 40))
    return np.where(lost, np.nan, values)


def flat(rate):
    return np.full(POINTS, float(rate))


# Each gives the values, from a generator and a series that is 0 before the change and 1 after it; and the window.
NOISE = {
    "white noise": (lambda r, _: 50 + r.normal(size=POINTS), 1),
    "autocorrelation 0.9": (lambda r, _: 50 + remembering(r, 0.9), 1),
    "autocorrelation 0.99": (lambda r, _: 50 + remembering(r, 0.99), 1),
    "random walk": (lambda r, _: 50 + r.normal(size=POINTS).cumsum(), 1),
    "heavy tails": (lambda r, _: r.lognormal(0, 1.2, POINTS), 1),
    "trend": (lambda r, _: np.linspace(10, 90, POINTS) + r.normal(size=POINTS), 1),
    "daily cycle": (lambda r, _: 50 + cycle(r, r.uniform(50, 1400)), 1),
    "daily cycle with gaps": (lambda r, _: with_gaps(r, 50 + cycle(r, 360)), 1),
    "rate[5m], 20 a minute": (lambda r, _: averaged(r, flat(20), 5), 5),
    "rate[5m], 6 an hour": (lambda r, _: averaged(r, flat(0.1), 5), 5),
    "rate[5m], 1 in two hours": (lambda r, _: averaged(r, flat(1 / 120), 5), 5),
    "rate[5m] over one hour": (lambda r, _: averaged(r, flat(5), 20)[:240], 20),
    "rate[5m], window unknown": (lambda r, _: averaged(r, flat(20), 5), 1),
    "raw counter, 6 an hour": (lambda r, _: averaged(r, flat(0.1), 1), 1),
}
CHANGES = {
    "2 deviations": (lambda r, step: 50 + 2 * step + r.normal(size=POINTS), 1),
    "3 deviations": (lambda r, step: 50 + 3 * step + r.normal(size=POINTS), 1),
    "5 deviations": (lambda r, step: 50 + 5 * step + r.normal(size=POINTS), 1),
    "5 deviations, with gaps": (lambda r, step: with_gaps(r, 50 + 5 * step + r.normal(size=POINTS)), 1),
    "8 deviations, autocorrelation 0.9": (lambda r, step: 50 + 8 * step + remembering(r, 0.9), 1),
    "10 deviations on a daily cycle": (lambda r, step: 50 + 10 * step + cycle(r, 360), 1),
    "rate[5m], 20 to 30 a minute": (lambda r, step: averaged(r, 20 + 10 * step, 5), 5),
    "rate[5m], 20 to 40 a minute": (lambda r, step: averaged(r, 20 + 20 * step, 5), 5),
    "rate[5m], 0 to 2 a minute": (lambda r, step: averaged(r, 2.0 * step, 5), 5),
    "rate[5m], tripled for 20 minutes": (lambda r, step: averaged(r, 20 + 40 * (step - delayed(step, 20)), 5), 5),
    "rate[5m], doubled over 15 minutes": (lambda r, step: averaged(r, 50 + 50 * gradual(step, 15), 5), 5),
    "10 deviations over 15 minutes": (lambda r, step: 50 + 10 * gradual(step, 15) + r.normal(size=POINTS), 1),
    "rate[5m] over one hour, doubled": (lambda r, step: averaged(r, 5 + 5 * step, 20)[60:300], 20),
    "raw counter, 0.1 to 3 a minute": (lambda r, step: averaged(r, 0.1 + 2.9 * step, 1), 1),
}


def delayed(step, points):
    return np.concatenate([np.zeros(points), step[:-points]])


def gradual(step, points):
    return np.minimum(step.cumsum() / points, 1)


def search(values, window):
    return shifts([None if np.isnan(each) else float(each) for each in values], window)


def false_alarms(name, trials):
    make, window = NOISE[name]
    return sum(bool(search(make(np.random.default_rng(seed), None), window)) for seed in range(trials))


def hits(name, trials):
    """How many changes were found with the true onset inside the stated bounds, and how many found at all."""
    make, window = CHANGES[name]
    within = found = 0
    for seed in range(trials):
        random = np.random.default_rng(seed)
        short = "over one hour" in name
        at = int(random.integers(110, 250) if short else random.integers(40, POINTS - 40))
        results = search(make(random, (np.arange(POINTS) >= at).astype(float)), window)
        within += any(each.earliest < at - 60 * short <= each.latest for each in results)
        found += bool(results)
    return within, found


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 500
    for name in NOISE:
        print(f"{name:40} false alarms {false_alarms(name, trials) / trials:6.1%}")
    for name in CHANGES:
        within, found = hits(name, trials)
        print(f"{name:40} found {found / trials:6.1%}, with the onset inside its bounds {within / trials:6.1%}")
