#!/usr/bin/python3
"""Kills each command that changes the state, and checks that the state is wholly old or wholly new.

Usage: tests/bench/kill_run.py [KILLS]    at random moments; 100 for each command by default
       tests/bench/kill_run.py calls      before each system call that changes a file (needs strace)
"""

import contextlib
import itertools
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from rigs import Daemon, Nearword, made_mail, program_in_scratch, scan

PRIVATE = "From: ann@example.org\nSubject: xylograph\n\nThe xylograph is in the attic.\n"
CHANGING_CALLS = ["fsync", "fdatasync", "rename", "unlink", "unlinkat", "symlink", "ftruncate"]

Command = list[str | Path]
Kill = Callable[[list[str]], bool]  # runs a command line, and says whether it was killed


def prepare(nearword: Nearword) -> dict[str, Command]:
    """Two models, a correction and two decisions; and a backup of an earlier state."""
    folder = nearword.folder
    made_mail.trained(nearword).run("backup", folder / "earlier")
    new_spam = made_mail.made("spam", 20, 100)
    with Daemon(nearword) as daemon:
        scan(daemon.listen, PRIVATE)
        scan(daemon.listen, new_spam[0])
    nearword.run("learn", "ham", stdin=PRIVATE)
    nearword.run("train")
    nearword.run("learn", "spam", stdin=made_mail.MISSED)
    return {
        "backup": ["backup", folder / "out/backup"],
        "restore": ["restore", "--force", folder / "earlier"],
        "forget": ["forget", "--address", "ann@example.org"],
        "train": ["train", "--spam", made_mail.as_mbox(folder / "more", new_spam)],
        "rollback": ["model", "rollback"],
    }


def seen(nearword: Nearword) -> dict[str, object]:
    """All that tells two states apart. The first command finishes what was cut short."""
    score = made_mail.log_odds(nearword, made_mail.VARIANT)
    files = [path for path in nearword.state.rglob("*") if path.is_file() and path.stat().st_size]
    with contextlib.closing(sqlite3.connect(nearword.state / "samples.db")) as samples:
        labels = samples.execute("SELECT sample, source, label, decides FROM labels").fetchall()
    return {
        "score": score,
        "labels": labels,
        "live": made_mail.live_model(nearword),
        "log": [(row["id"], row["label"]) for row in nearword.json("log")],
        "files": sorted(path.name for path in files if not path.name.endswith(("-wal", "-shm"))),
        "private": any(b"xylograph" in path.read_bytes() for path in files if path.exists()),
        "copy": [path.read_bytes()[-4:] for path in (nearword.folder / "out").iterdir()],
    }


def at_random(count: int, seconds: float) -> Iterator[Kill]:
    def kill(line: list[str]) -> bool:
        nonlocal count
        with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            time.sleep(random.uniform(0, seconds))
            process.kill()
            process.communicate()
        count -= process.returncode == -signal.SIGKILL
        return process.returncode == -signal.SIGKILL

    while count > 0:
        yield kill


def at_each_call() -> Iterator[Kill]:
    killed = True

    def kill(line: list[str]) -> bool:
        nonlocal killed
        strace = ["strace", "-o", "/dev/null", "-e", f"inject={call}:signal=KILL:when={number}"]
        killed = subprocess.run(strace + line, capture_output=True, check=False).returncode != 0
        return killed

    for call in CHANGING_CALLS:  # noqa: B007
        for number in itertools.count(1):  # noqa: B007
            yield kill
            if not killed:
                break


def outcomes(nearword: Nearword, original: Path, command: Command, how: str) -> Counter[str]:
    def reset() -> None:
        for folder in (nearword.state, nearword.folder / "out"):
            shutil.rmtree(folder, ignore_errors=True)
        (nearword.folder / "out").mkdir()
        shutil.copytree(original, nearword.state, symlinks=True)

    reset()
    old = seen(nearword)
    began = time.monotonic()
    nearword.run(*command)
    seconds = time.monotonic() - began
    new = seen(nearword)
    assert new != old
    counts: Counter[str] = Counter()
    for kill in at_each_call() if how == "calls" else at_random(int(how), seconds):
        reset()
        if not kill(nearword.command(*command)):
            continue
        now = seen(nearword)
        counts["old" if now == old else "new" if now == new else "mixed"] += 1
        if now not in (old, new):
            for name, whole in (("old", old), ("new", new)):
                print(f"  not {name} in:", *(key for key in now if now[key] != whole[key]))
    return counts


def main(how: str = "100") -> int:
    mixed = 0
    with program_in_scratch() as nearword:
        commands = prepare(nearword)
        original = nearword.state.rename(nearword.folder / "original")
        for name, command in commands.items():
            counts = outcomes(nearword, original, command, how)
            print(f"{name:9} old {counts['old']:3}  new {counts['new']:3}  mixed {counts['mixed']}")
            mixed += counts["mixed"]
    return 1 if mixed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
