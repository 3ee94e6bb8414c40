"""Scores configurations: a JSON object in on each line, and a line out. It needs nothing of ltga.

ltga solve remote examples/configuration/options.toml --max-evaluations 2000 --seed 1 \\
    -- python examples/configuration/score.py
"""

import json
import random
import sys
from functools import cache
from typing import Any

FORBIDDEN_PAIRS = [
    {"io_engine": "mmap", "direct_io": True},
    {"cache_policy": "none", "prefetch": True},
    {"cache_policy": "none", "pin_indexes": True},
    {"codec": "none", "cache_compressed": True},
    {"codec": "snappy", "dictionary": True},
    {"log_mode": "off", "group_commit": True},
    {"log_mode": "off", "replication": "quorum"},
    {"compaction": "fifo", "subcompactions": True},
    {"memtable": "vector", "concurrent_writes": True},
    {"scheduler": "shared", "busy_poll": True},
    {"allocator": "system", "huge_pages": True},
    {"transport": "quic", "zero_copy": True},
]

# Options whose effects depend on one another. The search is not told of them.
INTERACTING = [
    *(tuple(pair) for pair in FORBIDDEN_PAIRS),
    ("cache_mb", "cache_shards"),
    ("block_kb", "readahead_blocks"),
    ("codec", "codec_level"),
    ("codec", "block_kb"),
    ("group_commit", "commit_delay_ms"),
    ("log_segment_mb", "recycle_logs", "preallocate"),
    ("compaction", "level_ratio"),
    ("compaction_threads", "throttle_compaction", "subcompactions"),
    ("filter", "filter_bits"),
    ("workers", "scheduler"),
    ("batch_size", "pipelining", "zero_copy"),
]


@cache
def effect(settings: str) -> float:
    return random.Random(settings).random()


def throughput(options: dict[str, Any]) -> float:
    """Stands in for your benchmark, with a fixed, arbitrary gain for each group of settings."""
    groups = [(name,) for name in sorted(options)] + INTERACTING
    gains = (
        len(group) * effect(repr([(name, options[name]) for name in group])) for group in groups
    )
    return round(100 * sum(gains), 1)


def broken_rules(options: dict[str, Any]) -> int:
    return sum(pair.items() <= options.items() for pair in FORBIDDEN_PAIRS)


if __name__ == "__main__":
    for line in sys.stdin:
        options = json.loads(line)
        answer = {"fitness": throughput(options), "violation": broken_rules(options)}
        print(json.dumps(answer), flush=True)
