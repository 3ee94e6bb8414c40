#!/bin/sh
# Ask and tell with plain calls, and print the result as JSON:  study.sh [HOST:PORT]
set -eu
server=${1:-localhost:50051}
call() { grpcurl -plaintext -d "$2" "$server" "ltga.v1.$1"; }
field() { sed -n "s/.*\"$1\": \"\([^\"]*\)\".*/\1/p" | head -n 1; }

run=$(call OptimizerService/CreateRun '{"spec": {
  "problem": {"plugin": "study", "parameters": {"variables": "{\"heat\": {\"min\": 20, \"max\": 90}}"}},
  "settings": {"seed": 1, "maximize": false, "max_evaluations": 10}}}' | field id)

while trial=$(call StudyService/Ask "{\"run_id\": \"$run\", \"lease_seconds\": 3600}") &&
  id=$(echo "$trial" | field id) && [ -n "$id" ]; do
  heat=$(echo "$trial" | field integer)
  outcome="{\"trial_id\": $id, \"fitness\": $(((heat - 63) * (heat - 63)))}"
  call StudyService/Tell "{\"run_id\": \"$run\", \"outcomes\": [$outcome]}" > /dev/null
done
call OptimizerService/GetRun "{\"run_id\": \"$run\"}"
