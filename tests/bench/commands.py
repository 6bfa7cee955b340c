#!/usr/bin/python3
"""Times the administrator's commands on a state of usual size and on one ten times as large.

Usage: tests/bench/commands.py TASK    (a folder as for training.py)
Each message is both a sample and a logged decision. Times are CPU, with starting the program.
Growth as n log n would give a ratio of 13.
"""

import email.utils
import re
import sys
from collections import Counter
from pathlib import Path

from rigs import Daemon, Milter, Nearword, program_in_scratch
from training import Mail, cost_of, paths_of, read_index, write_variations

USUAL_SAMPLES = 3000


def grow(nearword: Nearword, mail: Mail, count: int) -> None:
    mboxes = {
        label: write_variations(nearword.folder / label, paths_of(mail, label), int(count * share))
        for label, share in (("ham", 0.7), ("spam", 0.3))
    }
    nearword.run("train", "--ham", mboxes["ham"], "--spam", mboxes["spam"])
    with Daemon(nearword) as daemon, Milter(daemon.listen) as milter:
        for mbox in mboxes.values():
            for message in re.split(rb"(?m)^From - \n", Path(mbox).read_bytes())[1:]:
                milter.send(message)


def busiest_sender(mail: Mail) -> str:
    """Their share of the mail is the same at both sizes, so the erasure grows too."""
    senders = Counter(
        email.utils.parseaddr(str(email.message_from_bytes(Path(path).read_bytes())["From"]))[1]
        for path in paths_of(mail, "ham")
    )
    return senders.most_common(1)[0][0]


def times(mail: Mail, count: int) -> dict[str, float]:
    with program_in_scratch() as nearword:
        grow(nearword, mail, count)
        backup = nearword.folder / "backup"
        commands: dict[str, list[str | Path]] = {
            "status": [],
            "stats": [],
            "tune": [],
            "eval": [],
            "vectors map": [],
            "vectors near": ["money"],
            "model export": [nearword.folder / "exported"],
            "backup": [backup],
            "restore": ["--force", backup],
            "forget --address": [busiest_sender(mail), "--force"],
        }
        return {
            name: cost_of(nearword.command(*name.split(), *arguments)).cpu
            for name, arguments in commands.items()
        }


def main(task: Path) -> None:
    mail = read_index(task / "train.idx") + read_index(task / "test.idx")
    usual, large = (times(mail, count) for count in (USUAL_SAMPLES, 10 * USUAL_SAMPLES))
    print(f"{'samples':18}{USUAL_SAMPLES:9}   {10 * USUAL_SAMPLES:9}     ratio")
    for name, small in usual.items():
        print(
            f"{name:18}{small * 1000:9.0f} ms{large[name] * 1000:9.0f} ms{large[name] / small:7.1f}"
        )


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
