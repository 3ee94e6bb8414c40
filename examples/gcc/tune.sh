#!/bin/sh
# Looks for the flags that make program.c smallest. Other options go to ltga: ./tune.sh --json
cd "$(dirname "$0")"
exec ltga solve remote flags.toml --per-candidate --minimize --max-evaluations 80 --workers 2 \
    --seed 1 "$@" -- \
    ./size.sh -O{level} {inline} -finline-limit={inline_limit} {unroll} {vectorize} {align} \
    {frame} {unwind} {jump_tables} {reorder} {loop_copy} {if_conversion}
