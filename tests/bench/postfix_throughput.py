#!/usr/bin/python3
"""Compares a real Postfix's throughput with no milter, and with ours on a Unix and a TCP socket.

Usage, as root: tests/bench/postfix_throughput.py [--messages N] [--rounds N]
smtp-source sends a sample message on a connection each, four at a time, and the clock runs until
all are delivered. The set-ups take turns, so that noise falls on all alike. "idle" is a daemon with
no usable model and no log, that changes nothing: what any milter costs Postfix.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import time

from rigs import HAM, Daemon, Postfix, program_in_scratch, train, wait_until


def throughput(postfix: Postfix, count: int) -> float:
    sample = postfix.folder / "sample.eml"
    sample.write_text(HAM)
    command = ["/usr/sbin/smtp-source", "-s", "4", "-m", str(count), "-F", str(sample)]
    command += ["-f", "sender@example.net", "-t", "user@example.org", f"127.0.0.1:{postfix.port}"]
    started = time.monotonic()
    subprocess.run(command, check=True)
    wait_until(
        lambda: postfix.new_mail.is_dir() and len(os.listdir(postfix.new_mail)) == count,
        "the deliveries",
        seconds=300,
    )
    seconds = time.monotonic() - started
    shutil.rmtree(postfix.new_mail)
    return count / seconds


def latency_ms(postfix: Postfix, message: str) -> float:
    """The median of one message at a time. A stall on a delayed ACK would add 40."""
    times = []
    for _ in range(31):
        started = time.monotonic()
        postfix.send(message)
        times.append(time.monotonic() - started)
    return statistics.median(times) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        servers = {}
        for name in ("none", "idle", "unix", "tcp"):
            nearword = stack.enter_context(program_in_scratch())
            milter = ""
            if name == "idle":
                nearword.configure("[policy]\nshadow = true\n[log]\nenabled = false\n")
                nearword.state.mkdir()
                (nearword.state / "model").write_text("unreadable, so that nothing is judged")
            elif name != "none":
                train(nearword)
            if name != "none":
                listen = None if name == "tcp" else f"unix:{nearword.folder}/milter.sock"
                milter = stack.enter_context(Daemon(nearword, listen=listen)).listen
            servers[name] = stack.enter_context(Postfix(nearword.folder, milter))
        rounds = [
            {name: throughput(postfix, arguments.messages) for name, postfix in servers.items()}
            for _ in range(arguments.rounds)
        ]
        for name, postfix in servers.items():
            rate = statistics.median(rates[name] for rates in rounds)
            shares = sorted(rates[name] / rates["none"] for rates in rounds)
            small = latency_ms(postfix, HAM)
            large = latency_ms(postfix, HAM + "one more line of text\n" * 10_000)
            print(
                f"{name:5} {rate:5.0f} messages/s, {statistics.median(shares):.0%} of none "
                f"({shares[0]:.0%} to {shares[-1]:.0%}); latency {small:.1f} ms, "
                f"{large:.1f} ms at 220 kB"
            )


if __name__ == "__main__":
    main()
