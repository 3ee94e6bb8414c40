#!/bin/sh
# Streams a run as JSON, the result last:  optimize.sh [HOST:PORT]
# The server describes its own API, so grpcurl needs no proto files.
exec grpcurl -plaintext -d @ "${1:-localhost:50051}" ltga.v1.OptimizerService/Optimize <<'JSON'
{
  "spec": {
    "problem": {"plugin": "trap", "parameters": {"n": "40", "k": "4"}},
    "settings": {"seed": 1, "target": 40}
  }
}
JSON
