#!/usr/bin/python3
"""Mistreats the daemon and its log while mail flows through a stock Postfix with our main.cf line.

Usage, as root: unshare --mount tests/bench/fault_run.py [MESSAGES]
The state is a small tmpfs, so that it can be filled. It fails unless every message is delivered
once, judging resumes after each fault, no sample is lost, and the only log rows missing are those
of the second before the kill and those written into the corrupted file.
"""

import contextlib
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rigs import HAM, ROOT, SPAM, Daemon, Nearword, Postfix, program_in_scratch, train, wait_until


class Run:
    def __init__(self, nearword: Nearword, daemon: Daemon, postfix: Postfix, count: int) -> None:
        self.nearword, self.daemon, self.postfix, self.count = nearword, daemon, postfix, count
        self.log_file = nearword.state / "decisions.db"
        self.accepted: dict[str, tuple[str, float]] = {}  # queue id: the latest fault, the time
        self.logged: set[str] = set()
        self.fault = "start"
        self.killed_at = 0.0
        self.allowance = threading.Semaphore(0)

    def send(self, number: int) -> None:
        self.allowance.acquire()
        queue_id = self.postfix.send(f"{SPAM if number % 2 else HAM}\n{number}\n")
        self.accepted[queue_id] = self.fault, time.monotonic()

    def let_pass(self, count: int) -> None:
        goal = min(self.count, len(self.accepted) + count)
        wait_until(lambda: len(self.accepted) >= goal, "mail to flow", 300)

    def read_log(self) -> None:
        time.sleep(1)
        self.logged |= {row["queue_id"] for row in self.nearword.json("log", "--limit", self.count)}

    def reload(self) -> None:
        for _ in range(10):
            assert self.daemon.reload()

    def retrain(self) -> None:
        self.nearword.run("train", "--force", "--no-near-words")
        train(self.nearword)

    def freeze(self) -> None:
        self.daemon.process.send_signal(signal.SIGSTOP)
        self.let_pass(8)  # each after a time-out of Postfix's
        self.daemon.process.send_signal(signal.SIGCONT)

    def stop(self) -> None:
        assert self.daemon.stop() == 0
        self.let_pass(self.count // 200)
        self.daemon.start()

    def kill(self) -> None:
        self.daemon.stop(signal.SIGKILL)
        self.killed_at = time.monotonic()
        self.let_pass(self.count // 200)
        self.daemon.start()

    def lock(self) -> None:
        with contextlib.closing(sqlite3.connect(self.log_file)) as other:
            other.execute("BEGIN IMMEDIATE")
            self.let_pass(self.count // 20)

    def fill(self) -> None:
        # Room left in the journal would take the rows.
        with contextlib.closing(sqlite3.connect(self.log_file)) as other:
            other.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        filler = self.nearword.state / "filler"
        with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        self.let_pass(self.count // 15)
        self.daemon.wait_for_log("disk is full")
        filler.unlink()

    def corrupt(self) -> None:
        for path in self.nearword.state.glob("decisions.db*"):
            with path.open("r+b") as file:
                file.write(os.urandom(path.stat().st_size))

    def recovered(self) -> None:
        pass

    def go(self) -> None:
        faults: list[Callable[[], None]] = [
            *(self.reload, self.retrain, self.freeze, self.stop, self.kill),
            *(self.lock, self.fill, self.corrupt, self.recovered),
        ]
        share = self.count // len(faults)
        with ThreadPoolExecutor(4) as pool:
            sent = pool.map(self.send, range(self.count))
            try:
                for number, fault in enumerate(faults, 1):
                    if fault == self.corrupt:
                        self.read_log()
                    self.fault = fault.__name__
                    self.allowance.release(share)
                    self.let_pass(share // 10)
                    fault()
                    self.let_pass(number * share - len(self.accepted))
            finally:
                self.allowance.release(self.count)
            list(sent)
        wait_until(lambda: len(self.postfix.delivered()) >= self.count, "the deliveries", 300)
        self.read_log()

    def report(self) -> bool:
        copies = [path.read_text() for path in self.postfix.delivered()]
        ids = [re.findall(r"with ESMTP id (\w+)", copy)[0] for copy in copies]
        judged = {id_ for id_, copy in zip(ids, copies, strict=True) if "probability=" in copy}
        sound = sorted(ids) == sorted(self.accepted) and len(ids) == self.count
        print(f"{len(self.accepted)} accepted, {len(ids)} delivered, {len(set(ids))} distinct")
        unjudged = Counter(self.accepted[id_][0] for id_ in set(ids) - judged)
        unlogged = [self.accepted[id_] for id_ in judged - self.logged]
        print(f"delivered unjudged: {dict(unjudged)}")
        print(f"judged but not in the log: {dict(Counter(fault for fault, _ in unlogged))}")
        resumed = {fault: id_ in judged for id_, (fault, _) in self.accepted.items()}
        excused = [fault == "corrupt" or abs(at - self.killed_at) < 1 for fault, at in unlogged]
        return sound and all(resumed.values()) and all(excused)


def main() -> int:
    count = int(sys.argv[1]) if sys.argv[1:] else 20_000
    (line,) = re.findall(r"(?m)^smtpd_milters = (.*)", (ROOT / "etc/postfix/main.cf").read_text())
    with program_in_scratch() as nearword, contextlib.ExitStack() as stack:
        nearword.state.mkdir()
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=256m,mode=700", "none", nearword.state], check=True
        )
        stack.callback(subprocess.run, ["umount", nearword.state], check=False)
        train(nearword)
        samples = nearword.json("status")[0]["samples"]
        listen = f"unix:{nearword.folder}/postfix/queue/nearword/milter.sock"
        daemon = stack.enter_context(Daemon(nearword, listen=listen))
        postfix = Postfix(nearword.folder, line, "enable_long_queue_ids = yes", chroot=True)
        run = Run(nearword, daemon, stack.enter_context(postfix), count)
        run.go()
        complaints = re.findall(r" (?:error|warning): (.*)", daemon.log())
        print("the daemon said:", *dict.fromkeys(complaints), sep="\n  ")
        passed = run.report() and nearword.json("status")[0]["samples"] == samples
    print("passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
