#!/usr/bin/python3
"""Prints what `compare` does not: the errors at the default threshold, and on modern good mail.

Usage: tests/bench/accuracy.py TASKS_DIR [GOOD_MAILBOX...]
Each mailbox, such as a mailing list's archive, is judged by the model of the `raw` task.
"""

import sys
from pathlib import Path

from rigs import ROOT, Nearword, program_in_scratch, train

MODERN_HAM = sorted((ROOT / "tests/data/modern-ham").glob("*.eml"))


def verdicts(nearword: Nearword, *arguments: object) -> list[tuple[str, bool]]:
    rows = (
        row.split("\t") for row in nearword.run("check", "--format", "tsv", *arguments).splitlines()
    )
    return [(row[0], row[2] == "spam") for row in rows]


def flagged(nearword: Nearword, paths: list[Path]) -> str:
    judged = verdicts(nearword, *paths)
    return f"{sum(is_flagged for _, is_flagged in judged)} of {len(judged)}"


def unfamiliar_ham(nearword: Nearword, mailboxes: list[Path]) -> None:
    for mailbox in mailboxes:
        print(f"  {mailbox}: {flagged(nearword, [mailbox])} flagged")
    lessons = MODERN_HAM[::5]
    rest = [path for path in MODERN_HAM if path not in lessons]
    print(
        f"  modern ham: {flagged(nearword, MODERN_HAM)} flagged; {flagged(nearword, rest)}", end=""
    )
    nearword.run("train", "--ham", *lessons)
    print(f" before learning the other {len(lessons)}, {flagged(nearword, rest)} after")


def main(tasks: Path, mailboxes: list[Path]) -> None:
    for task in sorted(tasks.iterdir()):
        with program_in_scratch() as nearword:
            train(nearword, task / "train.idx")
            judged = verdicts(nearword, "--index", task / "test.idx")
            ham, spam = (
                [hit for label, hit in judged if label == kind] for kind in ("ham", "spam")
            )
            lost, caught = sum(ham) / len(ham), sum(spam) / len(spam)
            print(f"{task.name:18} ham flagged {lost:.2%}, spam caught {caught:.1%}")
            if task.name in ("raw", "office1"):
                unfamiliar_ham(nearword, mailboxes if task.name == "raw" else [])


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
