#!/usr/bin/python3
"""Times the command line beside bogofilter, in one run, and prints the ratios of their CPU.

Usage: tests/bench/peers.py DIR
DIR is where tasks.py built the tasks. Each figure is the least of a few runs.
"""

import random
import resource
import string
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from corpora import read_index
from rigs import Nearword, program_in_scratch, train


def cpu_of(command: list[str], stdin: str = "", runs: int = 3) -> float:
    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(command, input=stdin.encode(), stdout=subprocess.DEVNULL, check=False)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode > 2:  # bogofilter's verdicts are 0 to 2
            sys.exit(f"{command[0]} failed")
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(runs))


def paths_in(index: Path, label: str = "") -> list[str]:
    return [str(path) for kind, path in read_index(index) if label in ("", kind)]


def never_seen_words(folder: Path) -> Path:
    chance = random.Random(1)
    for number in range(2000):
        words = (
            "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 11)))
            for _ in range(300)
        )
        (folder / f"{number}.eml").write_text("Subject: words\n\n" + " ".join(words) + "\n")
    (folder / "strange.idx").write_text("".join(f"spam {number}.eml\n" for number in range(2000)))
    return folder / "strange.idx"


def report(work: str, ours: float, theirs: float, peer: str = "bogofilter") -> None:
    print(
        f"{work:34} {ours * 1e6:7.0f} µs  {peer} {theirs * 1e6:7.0f} µs  ratio {ours / theirs:.3f}"
    )


def train_both(nearword: Nearword, index: Path) -> list[str]:
    """Returns the command that runs bogofilter."""
    train(nearword, index)
    bogofilter = ["bogofilter", "-C", "-d", str(nearword.folder / "bogofilter")]
    for label, option in (("ham", "-n"), ("spam", "-s")):
        cpu_of([*bogofilter, "-b", option], "\n".join(paths_in(index, label)), runs=1)
    return bogofilter


def bulk(nearword: Nearword, bogofilter: list[str], name: str, index: Path) -> None:
    paths = paths_in(index)
    ours = cpu_of(nearword.command("check", "--format", "tsv", "--index", index))
    theirs = cpu_of([*bogofilter, "-b", "-T"], "\n".join(paths))
    report(f"bulk check, {name}", ours / len(paths), theirs / len(paths))


def fresh_process(nearword: Nearword, bogofilter: list[str], index: Path) -> None:
    paths = paths_in(index)[::100]

    def mean(command: Callable[[str], list[str]]) -> float:
        return sum(cpu_of(command(path)) for path in paths) / len(paths)

    report(
        "one check, a fresh process",
        mean(lambda path: nearword.command("check", path)),
        mean(lambda path: [*bogofilter, "-T", "-I", path]),
    )


def two_threads(nearword: Nearword, index: Path) -> None:
    longer = nearword.folder / "longer.idx"
    longer.write_text("".join(f"ham {path}\n" for path in paths_in(index)) * 5)

    def seconds(threads: int) -> float:
        start = time.perf_counter()
        nearword.run("check", "--format", "tsv", "--threads", threads, "--index", longer)
        return time.perf_counter() - start

    one, two = (min(seconds(threads) for _ in range(3)) for threads in (1, 2))
    print(f"bulk check on two threads is {one / two:.2f} times as fast as on one")


def main(root: Path) -> None:
    with program_in_scratch() as nearword:
        bogofilter = train_both(nearword, root / "tasks/chinese/train.idx")
        bulk(nearword, bogofilter, "Chinese", root / "tasks/chinese/test.idx")
    with program_in_scratch() as nearword:
        raw = root / "tasks/raw"
        bogofilter = train_both(nearword, raw / "train.idx")
        bulk(nearword, bogofilter, "old mail", raw / "test.idx")
        bulk(nearword, bogofilter, "modern spam", root / "corpora/modern-spam/index")
        bulk(nearword, bogofilter, "never-seen words", never_seen_words(nearword.folder))
        fresh_process(nearword, bogofilter, raw / "test.idx")
        two_threads(nearword, raw / "test.idx")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
