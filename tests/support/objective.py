"""A function for evaluators in other processes to import."""

import time


def trap(x):
    ones = x.reshape(-1, 4).sum(axis=1)
    return float(sum(4 if count == 4 else 3 - count for count in ones))


def slow_trap(x):
    time.sleep(0.001)
    return trap(x)
