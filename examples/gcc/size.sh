#!/bin/sh
# Prints the size in bytes of program.c, compiled with the flags given, if it still works.
# It knows nothing of ltga, and runs by hand too: ./size.sh -Os
set -eu
scratch=$(mktemp -d) # Several copies may run at once.
trap 'rm -r "$scratch"' EXIT

gcc "$@" -c "$(dirname "$0")/program.c" -o "$scratch/program.o"
gcc "$scratch/program.o" -o "$scratch/program"
"$scratch/program"
size "$scratch/program.o" | awk 'NR == 2 {print $1 + $2}'
