"""Starts a server, streams one run from it to the optimum, and stops the server."""

import re
import subprocess
import sys
import tempfile
import threading

LTGA = [sys.executable, "-m", "ltga.cli"]
# 1,000 deceptive traps of 7 bits, scattered and hidden: the search must find the blocks itself.
SOLVE = "solve trap -p n=7000 -p k=7 -p shuffle=true -p shift=true --black-box --target 7000"


def address_of(server: subprocess.Popen) -> str:
    for line in server.stderr:
        if listening := re.search(r'listening address="(.*?)"', line):
            threading.Thread(target=server.stderr.read, daemon=True).start()  # the rest of its log
            return listening[1]
        print(line, end="", file=sys.stderr)
    sys.exit("The server did not start.")


def main() -> None:
    with tempfile.TemporaryDirectory() as data:
        serve = f"serve --listen 127.0.0.1:0 --data {data}"
        print(f"$ ltga {serve} &", flush=True)
        command = [*LTGA, *serve.split(maxsplit=4)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                solve = f"{SOLVE} --server {address_of(server)}"
                print(f"$ ltga {solve} | tail -n 1", flush=True)
                answer = subprocess.run([*LTGA, *solve.split()], stdout=subprocess.PIPE, text=True)
            finally:
                server.terminate()
    summary = answer.stdout.rstrip().rpartition("\n")[2]
    print(summary)
    sys.exit(0 if "stopped: target" in summary else 1)


if __name__ == "__main__":
    main()
