import csv
import io
import json
import struct

from ltga.engine import solve


def test_the_trials_of_a_checkpoint_as_a_table_and_as_lines(ltga):
    (ltga.folder / "space.json").write_text('{"mode": ["=cmd()", "b,\\"c"], "size": [1, 2, 3]}')
    answer = "{'fitness': x['size'], 'extras': {'n': [n]}} if n else {'error': '@home'}"
    ltga("solve remote space.json --checkpoint run.ltga --seed 1", *ltga.program(answer))
    rows = list(csv.DictReader(io.StringIO(ltga("trials run.ltga").stdout)))
    assert [(row["id"], row["error"], row["extras.n"]) for row in rows[:2]] == [
        ("0", "'@home", ""),
        ("1", "", "[1]"),
    ]
    assert {row["mode"] for row in rows} == {"'=cmd()", 'b,"c'}
    assert all(float(row["fitness"]) == int(row["size"]) for row in rows[1:])
    lines = ltga("trials run.ltga --json --top 2").stdout.splitlines()
    assert [json.loads(line)["values"]["size"] for line in lines] == sorted(
        (int(row["size"]) for row in rows[1:]), reverse=True
    )[:2]
    assert "cannot be used" in ltga("trials absent.ltga", status=2).stderr


def test_the_trials_of_a_served_run(ltga, server, client):
    run_id = client.submit("trap", n=50, black_box=True, max_evaluations=500)
    best = client.result(run_id).best_fitness
    lines = ltga(f"trials {run_id} --json --server {server.address}").stdout.splitlines()
    assert json.loads(lines[0])["fitness"] == best and len(lines) > 1


def test_earlier_editions_and_the_sound_parts_of_a_damaged_file_are_listed(ltga):
    file = ltga.folder / "run.ltga"
    solve(lambda x: x.sum() + 0.123, variables=30, max_evaluations=10, checkpoint=file)
    last = solve(
        lambda x: x @ 0.7 ** (x.cumsum()), variables=30, max_evaluations=9, checkpoint=file
    )
    assert len(ltga("trials run.ltga --json --edition 0").stdout.splitlines()) == 10
    victim = struct.pack(">d", last.trials[-1].duration)
    file.write_bytes(file.read_bytes().replace(victim, bytes(8)))
    damaged = ltga("trials run.ltga --json", status=1)
    assert "is damaged" in damaged.stderr and 0 < len(damaged.stdout.splitlines()) < 9
