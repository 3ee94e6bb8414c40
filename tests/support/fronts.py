"""A small problem with several objectives, and Pareto fronts by their definition."""

import itertools

GOALS = {"error": "minimize", "speed": "maximize"}
SPACE = {"depth": [1, 2, 3, 4], "cache": [False, True], "codec": ["=none", "lz4", "zstd"]}


def trade_off(x):
    work = x["depth"] + SPACE["codec"].index(x["codec"]) * 1.5
    return {"speed": 20 - work + 3 * x["cache"], "error": 1 / work + 0.2 * x["cache"]}


def plain_front(points, directions):
    signs = [1 if direction == "maximize" else -1 for direction in directions]

    def beats(one, other):
        triples = zip(signs, one, other, strict=True)
        return one != other and all(sign * a >= sign * b for sign, a, b in triples)

    distinct = set(points)
    front = [point for point in distinct if not any(beats(other, point) for other in distinct)]
    return sorted(front, key=lambda point: [-s * v for s, v in zip(signs, point, strict=True)])


def true_front(allowed=lambda x: True):
    every = [dict(zip(SPACE, values, strict=True)) for values in itertools.product(*SPACE.values())]
    answers = [trade_off(x) for x in every if allowed(x)]
    return plain_front([(one["error"], one["speed"]) for one in answers], GOALS.values())


def points(trials):
    return [trial.fitness for trial in trials]


def held_front(updates):
    """What a listener holds after these, each fitness by its id."""
    front = {}
    for update in updates:
        if update.front:
            update.front.apply(front)
    return front
