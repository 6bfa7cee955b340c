"""Prints a table of each source of vectors: its errors on the accuracy tasks, size and load time.

Usage: vector_sources.py NEARWORD TASKS_FOLDER GLOVE_FILE
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

COMPARE = Path(__file__).with_name("compare.py")
LOADS = 50


def milliseconds(command: list[str]) -> float:
    """The least CPU time of a process."""
    times = []
    for _ in range(LOADS):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        usage = os.wait4(process.pid, 0)[2]
        times.append(1000 * (usage.ru_utime + usage.ru_stime))
    return min(times)


def relearning(program: str, options: str, script: Path) -> str:
    """A stand-in for the program that follows each `train` by learning vectors from that mail."""
    quoted = shlex.quote(program)
    script.write_text(
        f'#!/bin/sh\n{quoted} "$@" || exit\n'
        f'[ "$3" != train ] || {quoted} "$1" "$2" vectors train {options}\n'
    )
    script.chmod(0o755)
    return str(script)


def main(program: str, tasks: str, glove: str) -> None:
    def errors(program: str, *options: str) -> str:
        output = subprocess.check_output(
            [COMPARE, tasks, *options], text=True, env={**os.environ, "NEARWORD": program}
        )
        return " | ".join(output.split()[-3::2])

    with tempfile.TemporaryDirectory() as scratch:
        state = [program, "--state", f"{scratch}/state", "vectors"]
        subprocess.run([*state, "get", "--encoder"], check=True, capture_output=True)
        for source in (["get"], ["get", "multilingual"], ["import", glove], ["distil"]):
            subprocess.run([*state, *source], check=True, capture_output=True)
            info = json.loads(subprocess.check_output([*state, "info", "--format", "json"]))
            load = milliseconds([*state, "embed", "the"]) - milliseconds([program, "--version"])
            first = f"vectors import {scratch}/state/vectors/current"
            print(
                f"| {' '.join(source)} | {errors(program, '--first', first)} "
                f"| {info['bytes'] / 1e6:.1f} MB | {load:.1f} ms |",
                flush=True,
            )
        for options in ("--from-current", ""):
            stand_in = relearning(program, options, Path(scratch) / "relearn")
            print(f"| train {options} | {errors(stand_in)} | | |", flush=True)
        print(f"| none | {errors(program, '--no-near-words')} | | |")


if __name__ == "__main__":
    main(*sys.argv[1:])
