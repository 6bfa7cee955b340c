#!/usr/bin/python3
"""Trains weekly for three years under faketime, once with steady new mail and once with none.

Usage: tests/bench/three_years.py TRAIN_INDEX TEST_INDEX [DAYS_BETWEEN_TRAININGS]
The first half of the training mail is there on the first day, and the rest is the new mail. It
fails if the test spam that is flagged ever falls below 95% of its first figure.
"""

import subprocess
import sys
from pathlib import Path

from rigs import Nearword, made_mail, program_in_scratch

DAYS = 3 * 365


def lines_of(index: Path) -> list[str]:
    pairs = (line.split(maxsplit=1) for line in index.read_text().splitlines())
    return [f"{label} {index.resolve().parent / path}\n" for label, path in pairs]


def train(nearword: Nearword, day: int, lines: list[str]) -> bool:
    """Whether it went through. With no mail it runs as the timer does."""
    index = nearword.folder / "new"
    index.write_text("".join(lines))
    command = nearword.command("train", *(["--index", index] if lines else []))
    done = subprocess.run(
        ["faketime", "-f", f"+{day}d", *command], capture_output=True, check=False
    )
    assert done.returncode == 0 or b"not promoted" in done.stderr, done.stderr
    return done.returncode == 0


def caught(nearword: Nearword, spam: list[str]) -> float:
    index = nearword.folder / "test"
    index.write_text("".join(spam))
    return sum(row["verdict"] == "spam" for row in nearword.json("check", "--index", index)) / len(
        spam
    )


def holds(name: str, first: list[str], later: list[str], spam: list[str], interval: int) -> bool:
    days = range(interval, DAYS + 1, interval)
    with program_in_scratch() as nearword:
        train(nearword, 0, first)
        shares = {made_mail.live_model(nearword): caught(nearword, spam)}
        refused = 0
        for step, day in enumerate(days):
            new = later[step * len(later) // len(days) : (step + 1) * len(later) // len(days)]
            refused += not train(nearword, day, new)
            if (model := made_mail.live_model(nearword)) not in shares:
                shares[model] = caught(nearword, spam)
        expired = len(first + later) - sum(made_mail.counts(nearword))
    figures = list(shares.values())
    print(
        f"{name}: spam caught first {figures[0]:.1%}, lowest {min(figures):.1%}, "
        f"last {figures[-1]:.1%}; {expired} messages not kept, {refused} trainings refused"
    )
    return min(figures) >= 0.95 * figures[0] > 0


def main(train_index: str, test_index: str, interval: str = "7") -> int:
    mail = lines_of(Path(train_index))
    first, later = mail[: len(mail) // 2], mail[len(mail) // 2 :]
    spam = [line for line in lines_of(Path(test_index)) if line.startswith("spam")]
    runs = [("no new mail", []), ("steady new mail", later)]
    results = [holds(name, first, new, spam, int(interval)) for name, new in runs]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
