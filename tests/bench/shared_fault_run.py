#!/usr/bin/python3
"""Mistreats PostgreSQL while mail and labels flow through two hosts, each behind a real Postfix.

Usage, as root: tests/bench/shared_fault_run.py [MESSAGES]
It fails unless every message is delivered once, judged by the site's model and logged once, and
every label that was acknowledged is stored once.
"""

import contextlib
import re
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rigs import (
    HAM,
    SPAM,
    Cable,
    Daemon,
    Postfix,
    Postgres,
    made_mail,
    new_host,
    program_in_scratch,
    train,
    wait_until,
)

MESSAGES_PER_LABEL = 100
OUTAGE_SECONDS = 10  # longer than a daemon's patience


class Run:
    def __init__(self, stack: contextlib.ExitStack, count: int) -> None:
        folder = stack.enter_context(program_in_scratch()).folder
        self.count = count
        self.postgres = stack.enter_context(Postgres(folder))
        self.cable = stack.enter_context(Cable(self.postgres.port))
        hosts = [
            new_host(folder / "cut", self.postgres.url(self.cable.port)),
            new_host(folder / "direct", self.postgres.url()),
        ]
        train(hosts[0])
        self.daemons = [
            stack.enter_context(Daemon(host, "--labels", f"unix:{host.folder}/labels.sock"))
            for host in hosts
        ]
        self.postfixes = [
            stack.enter_context(
                Postfix(each.nearword.folder, each.listen, "enable_long_queue_ids = yes")
            )
            for each in self.daemons
        ]
        self.accepted: list[str] = []
        self.acknowledged: list[str] = []
        self.allowed = 0
        self.allowance = threading.Semaphore(0)

    def send(self, number: int) -> None:
        self.allowance.acquire()
        message = f"{SPAM if number % 4 > 1 else HAM}\n{number}\n"
        queue_id = self.postfixes[number % 2].send(message)
        if number % MESSAGES_PER_LABEL == 0:
            self.label(number // MESSAGES_PER_LABEL)
        self.accepted.append(queue_id)

    def label(self, number: int) -> None:
        host, user = self.daemons[number % 2].nearword, f"user{number}"
        arguments = "--socket", host.folder / "labels.sock", "--submitter", user
        host.run("learn", "spam", *arguments, stdin=made_mail.one("spam", number))
        self.acknowledged.append(user)

    def let_pass(self, count: int, under_way: int = 0) -> None:
        self.allowed += count
        self.allowance.release(count)
        wait_until(lambda: len(self.accepted) >= self.allowed - under_way, "mail to flow", 600)

    def during(self, outage: contextlib.AbstractContextManager[None], count: int) -> None:
        with outage:
            end = time.monotonic() + OUTAGE_SECONDS
            self.let_pass(count)
            time.sleep(max(0, end - time.monotonic()))

    def kill(self, count: int) -> None:
        self.during(self.postgres.killed(), count)

    def freeze(self, count: int) -> None:
        self.during(self.postgres.frozen(), count)

    def restart_everything(self, count: int) -> None:
        with self.postgres.stopped():
            self.let_pass(count // 2)
            for daemon in self.daemons:
                assert daemon.stop() == 0
                daemon.start()
            self.let_pass(count - count // 2)

    def cut(self, count: int) -> None:
        traps = [(sent, late) for sent in (b"COPY decision", b"user") for late in (False, True)]
        for trap in traps:
            self.cable.cut_at_commit(*trap)
            self.let_pass(count // len(traps))
            wait_until(lambda: self.cable.trap is None, "the cut", 120)

    def go(self) -> None:
        faults: list[Callable[[int], None]] = [self.cut, self.kill, self.freeze]
        faults.append(self.restart_everything)
        share = self.count // (2 * len(faults))
        with ThreadPoolExecutor(4) as pool:
            sent = pool.map(self.send, range(self.count))
            try:
                for fault in faults:
                    print(f"{fault.__name__} after {len(self.accepted)} messages", flush=True)
                    fault(share)
                    self.let_pass(share, under_way=share // 2)  # for the next fault to meet
            finally:
                self.allowance.release(self.count)
            list(sent)

    def report(self) -> bool:
        def delivered() -> list[str]:
            return [path.read_text() for each in self.postfixes for path in each.delivered()]

        def has_settled() -> bool:
            waiting = self.postgres.sql("SELECT sum(decisions_waiting + labels_waiting) FROM hosts")
            return int(waiting) == 0

        def delivery_count() -> int:
            return sum(len(each.delivered()) for each in self.postfixes)

        wait_until(lambda: delivery_count() >= self.count, "the deliveries", 600)
        time.sleep(6)  # for each host's next report
        wait_until(has_settled, "the spools to empty", 300)
        copies = delivered()
        ids = sorted(re.findall(r"with ESMTP id (\w+)", copy)[0] for copy in copies)
        judged = sum("probability=" in copy for copy in copies)
        logged = self.postgres.sql(
            "SELECT queue_id FROM decisions WHERE model <> 'starter'"
        ).split()
        stored = self.postgres.sql(
            "SELECT encode(submitter, 'escape') FROM labels WHERE source = 1"
        ).split()
        print(f"{len(self.accepted)} accepted, {len(ids)} delivered, {judged} judged")
        print(f"{len(logged)} log rows, {len(set(logged))} distinct")
        print(f"{len(self.acknowledged)} labels acknowledged, {len(stored)} stored")
        return (
            ids == sorted(self.accepted) == sorted(logged)
            and judged == self.count == int(self.postgres.sql("SELECT sum(messages) FROM hourly"))
            and sorted(stored) == sorted(self.acknowledged)
            and self.postgres.sql("SELECT max(labels) FROM rates") == "1"
        )


def main() -> int:
    with contextlib.ExitStack() as stack:
        run = Run(stack, int(sys.argv[1]) if sys.argv[1:] else 20_000)
        run.go()
        passed = run.report()
        logs = "".join(daemon.log() for daemon in run.daemons)
        complaints = re.findall(r" (?:error|warning): (.*)", logs)
        print("the daemons said:", *dict.fromkeys(complaints), sep="\n  ")
    print("passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
