"""Prints a table of errors and CPU time with and without the second look.

Usage: second_look.py NEARWORD TASK_FOLDER...
A task has train.idx and test.idx. Spam missed is counted where 0.5% of ham is lost.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

Scores = list[tuple[str, float]]


def missed(scores: Scores) -> float:
    ham = sorted((score for label, score in scores if label == "ham"), reverse=True)
    spam = [score for label, score in scores if label == "spam"]
    return sum(score <= ham[len(ham) // 200] for score in spam) / len(spam)


def check(command: list[str], task: Path) -> tuple[Scores, float]:
    """Each message's label and score, and the CPU milliseconds that one took."""
    before = os.times()
    arguments = ["check", "--format", "tsv", "--index", str(task / "test.idx")]
    lines = subprocess.check_output([*command, *arguments], text=True).splitlines()
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    rows = [line.split("\t") for line in lines]
    return [(row[0], float(row[1])) for row in rows], 1000 * seconds / len(rows)


def measure(program: str, task: Path) -> str:
    with tempfile.TemporaryDirectory() as state:
        command = [program, "--state", state]
        subprocess.check_output([*command, "train", "--index", str(task / "train.idx")])
        fast, fast_time = check(command, task)
        subprocess.check_output([*command, "vectors", "get", "--encoder"])
        both, both_time = check(command, task)
    looked = [old[0] for old, new in zip(fast, both, strict=True) if old != new]
    ham = sum(label == "ham" for label, _ in fast)
    return (
        f"| `{task.name}` | {missed(fast):.1%} | {missed(both):.1%} "
        f"| {missed(both) / missed(fast) - 1:+.0%} "
        f"| {looked.count('ham') / ham:.1%} | {len(looked) / len(fast):.1%} "
        f"| {both_time - fast_time:.1f} ms |"
    )


if __name__ == "__main__":
    for folder in sys.argv[2:]:
        print(measure(sys.argv[1], Path(folder)), flush=True)
