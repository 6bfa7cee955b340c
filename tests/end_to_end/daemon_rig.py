"""Runs `nearword serve` for a test."""

import signal
import socket
import subprocess
import time


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=30):
    """The first true result of `condition`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return result


class Daemon:
    """A context manager. `arguments` follow `serve --listen ADDRESS`; `wrapper` precedes all.

    It asks only `dns`, a server of its own on loopback, which at first knows no names.
    """

    def __init__(self, nearword, *arguments, listen=None, wrapper=()):
        self.nearword = nearword
        self.listen = f"inet:127.0.0.1:{free_port()}" if listen is None else listen
        self.arguments = ("serve", "--listen", self.listen, *arguments)
        self.wrapper = [str(word) for word in wrapper]
        self.log_file = nearword.folder / "daemon.log"
        self.process = None
        self.dns = nearword.own_dns()

    def __enter__(self):
        return self.start()

    def __exit__(self, failure, *_):
        if failure:
            print(self.log()[-4000:])
            self.stop(signal.SIGKILL)
        elif self.process.returncode is None:
            assert self.stop() == 0, self.log()[-4000:]

    def start(self):
        with self.log_file.open("ab") as log:
            starts = self.log().count("info: ready\n")
            self.process = subprocess.Popen(
                self.wrapper + self.nearword.command(*self.arguments),
                stderr=log,
                env=self.nearword.environment,
            )
        wait_until(
            lambda: self.log().count("info: ready\n") > starts or self.process.poll() is not None,
            "the daemon to start",
        )
        assert self.process.returncode is None, self.log()
        return self

    def stop(self, how=signal.SIGTERM):
        """The exit code. After SIGTERM, every decision is in the log."""
        self.process.send_signal(how)
        return self.process.wait(timeout=30)

    def reload(self):
        """Whether the new settings were taken."""

        def outcomes():
            log = self.log()
            return log.count("info: reloaded\n"), log.count("error: the reload failed")

        before = outcomes()
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: outcomes() != before, "the reload")
        return outcomes()[0] > before[0]

    def log(self):
        return self.log_file.read_text()

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log(), f"{text!r} in the daemon's log")
