#!/usr/bin/python3
"""Sends a corpus through a real Postfix, and compares what arrives with the log and with `check`.

Usage, as root: tests/bench/postfix_replay.py TRAIN_INDEX TEST_INDEX
Each message is also sent with no milter, because Postfix itself repairs some malformed mail.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from rigs import Daemon, Postfix, messages_in, program_in_scratch, train, wait_until


def replay(postfix: Postfix, messages: list[bytes]) -> dict[str, Path]:
    """The delivered copies by queue id, in the order sent."""
    with postfix, postfix.connect() as client:
        queue_ids = [client.submit(message) for message in messages]
        wait_until(lambda: len(postfix.delivered()) >= len(messages), "the deliveries", 300)
    copies = [
        (re.findall(rb"with ESMTP id (\w+)", path.read_bytes())[0].decode(), path)
        for path in postfix.delivered()
    ]
    assert sorted(queue_id for queue_id, _ in copies) == sorted(queue_ids), "not once each"
    paths = dict(copies)
    return {queue_id: paths[queue_id] for queue_id in queue_ids}


def body_of(path: Path) -> bytes:
    return path.read_bytes().partition(b"\n\n")[2]


def main() -> int:
    train_index, test_index = map(Path, sys.argv[1:])
    messages = messages_in(test_index)
    unique_ids = "enable_long_queue_ids = yes"
    with program_in_scratch() as nearword:
        train(nearword, train_index)
        plain = replay(Postfix(nearword.folder / "plain", "", unique_ids), messages)
        with Daemon(nearword) as daemon:
            filtered = replay(Postfix(nearword.folder, daemon.listen, unique_ids), messages)
        rows = nearword.json("log", "--limit", 2 * len(messages))
        logged = {row["queue_id"]: row["score"] for row in rows}
        checked = nearword.json("check", *filtered.values())
        faults = Counter({"log rows too many or too few": abs(len(rows) - len(messages))})
        for (queue_id, path), other, verdict in zip(
            filtered.items(), plain.values(), checked, strict=True
        ):
            faults["bodies changed"] += body_of(path) != body_of(other)
            faults["scores that differ"] += abs(logged[queue_id] - verdict["score"]) > 1e-9
    print(f"{len(messages)} messages, each delivered once")
    for name, count in faults.items():
        print(f"{name}: {count}")
    return 1 if faults.total() else 0


if __name__ == "__main__":
    sys.exit(main())
