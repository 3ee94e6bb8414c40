"""A population as a metric sees it."""

from functools import cached_property, lru_cache

import numpy as np

from ltga.engine.kernels.arrays import Bytes, Floats, Indices, Ints, Words
from ltga.engine.kernels.compile import kernel
from ltga.engine.kernels.intrinsics import popcount


class Sample:
    """`solutions` has a row for each solution. Entropies are in bits."""

    def __init__(self, solutions: Bytes, sizes: Ints) -> None:
        self.solutions = solutions
        self.sizes = sizes

    @cached_property
    def columns(self) -> Bytes:
        """A row for each variable."""
        return np.ascontiguousarray(self.solutions.T)

    @cached_property
    def surprise(self) -> Floats:
        """-p log2 p, for each count from 0 to the population's size."""
        return _surprise(len(self.solutions))

    def entropies(self, first: Indices, second: Indices) -> tuple[Floats, Floats]:
        """For each pair: H(first) + H(second), and H(first, second)."""
        apart, together = np.empty((2, len(first)), np.float32)
        if self._bits is None:
            counts = np.zeros(256 * 256, np.int32)
            _count_pairs(self.columns, self.surprise, first, second, counts, together)
            np.add(self._marginal[first], self._marginal[second], out=apart)
        else:
            _count_bit_pairs(*self._bits, self.surprise, first, second, apart, together)
        return apart, together

    @cached_property
    def _marginal(self) -> Floats:
        every = np.arange(len(self.sizes), dtype=np.uint32)
        entropy, counts = np.empty(len(every), np.float32), np.zeros(256 * 256, np.int32)
        _count_pairs(self.columns, self.surprise, every, every, counts, entropy)
        return entropy

    @cached_property
    def _bits(self) -> tuple[Words, Ints] | None:
        """Each variable's column in 64-bit words, and its count of ones."""
        if self.sizes.max() > 2:
            return None
        words = np.zeros((-(-len(self.solutions) // 64), len(self.sizes)), np.uint64)
        ones = np.zeros(len(self.sizes), np.int32)
        _pack(self.solutions, words, ones)
        return np.ascontiguousarray(words.T), ones


@lru_cache(maxsize=64)
def _surprise(population: int) -> Floats:
    shares = np.arange(1, population + 1) / population
    return np.concatenate([[0.0], -shares * np.log2(shares)]).astype(np.float32)


@kernel
def _pack(solutions: Bytes, words: Words, ones: Ints) -> None:
    for row in range(len(solutions)):
        solution, word, bit = solutions[row], words[row >> 6], np.uint64(row & 63)
        for variable in range(len(ones)):
            word[variable] |= np.uint64(solution[variable]) << bit
            ones[variable] += solution[variable]


@kernel
def _count_bit_pairs(
    words: Words,
    ones: Ints,
    surprise: Floats,
    first: Indices,
    second: Indices,
    apart: Floats,
    together: Floats,
) -> None:
    total, length = len(surprise) - 1, words.shape[1]
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        both = word = 0
        while word < length:  # As a `for`, it is vectorised for lengths that never come.
            both += popcount(words[a, np.uint64(word)] & words[b, np.uint64(word)])
            word += 1
        in_a, in_b = ones[a], ones[b]
        apart[pair] = (surprise[np.uint32(in_a)] + surprise[np.uint32(total - in_a)]) + (
            surprise[np.uint32(in_b)] + surprise[np.uint32(total - in_b)]
        )
        together[pair] = (
            surprise[np.uint32(both)] + surprise[np.uint32(total - in_a - in_b + both)]
        ) + (surprise[np.uint32(in_a - both)] + surprise[np.uint32(in_b - both)])


@kernel
def _count_pairs(
    columns: Bytes, surprise: Floats, first: Indices, second: Indices, counts: Ints, out: Floats
) -> None:
    for pair in range(len(first)):
        a, b = columns[first[pair]], columns[second[pair]]
        for row in range(len(a)):
            counts[np.uint32(a[row] * 256 + b[row])] += 1
        entropy = 0.0
        for row in range(len(a)):
            cell = np.uint32(a[row] * 256 + b[row])
            entropy += surprise[np.uint32(counts[cell])]
            counts[cell] = 0
        out[pair] = entropy
