"""SpamAssassin's own client against our spamd listener."""

import getpass
import re
import socket
import subprocess

import pytest
from daemon_rig import Daemon, free_port
from milter_client import connect
from postfix_rig import parsed
from program import Nearword
from sample_mail import HAM, SPAM, body_of, configure, train


class Spamc:
    def __init__(self, *destination):
        self.destination = [str(word) for word in destination]

    def __call__(self, message, *options):
        command = ["spamc", "-F", "/dev/null", *self.destination, *options]
        return subprocess.run(command, input=message, capture_output=True, text=True, timeout=30)


@pytest.fixture(scope="module")
def port(module_scratch):
    nearword, port = Nearword(module_scratch), free_port()
    train(nearword, "limits.message_mb = 1")
    with Daemon(nearword, "--spamd", f"inet:127.0.0.1:{port}"):
        yield port


@pytest.fixture
def spamc(port):
    return Spamc("-d", "127.0.0.1", "-p", port)


def test_ping_check_symbols_and_report(spamc):
    assert spamc("", "-K").returncode == 0
    spam, ham = spamc(SPAM, "-c"), spamc(HAM, "-c")
    assert (spam.returncode, ham.returncode) == (1, 0)
    assert float(spam.stdout.removesuffix("/5.0\n")) >= 5 > float(ham.stdout.split("/")[0])
    assert spamc(SPAM, "-y").stdout == "NEARWORD_SPAM"
    assert "verdict=ham" in spamc(HAM, "-R").stdout
    assert "verdict=spam" in spamc(SPAM, "-r").stdout
    assert spamc(HAM, "-r").stdout == ""


@pytest.mark.parametrize("options", [[], ["--headers"]])
def test_the_message_comes_back_with_only_our_headers(spamc, options):
    raw = spamc("x-spam-flag: NO\n" + SPAM, *options).stdout.encode()
    assert parsed(raw).get_all("X-Spam-Flag") == ["YES"]
    assert raw.endswith(SPAM.encode()) and body_of(raw) == body_of(SPAM.encode())


def test_a_message_too_large_to_return_is_passed_on_whole(spamc):
    large = SPAM + "filler\n" * 200_000
    assert spamc(large, "-s", "9000000").stdout == large
    assert parsed(spamc(large, "-s", "9000000", "--headers").stdout.encode())["X-Spam-Status"]


def test_a_report_has_the_form_that_exim_reads(port):
    with connect(f"inet:127.0.0.1:{port}") as exim:
        exim.sendall(f"REPORT SPAMC/1.2\r\nUser: nobody\r\n\r\n{SPAM}".encode())
        exim.shutdown(socket.SHUT_WR)
        reply = exim.makefile("rb").read()
    assert re.match(rb"SPAMD/1.1 0 EX_OK\r\nSpam: True ; [\d.]+ / 5.0\r\n\r\nnearword: ", reply)


def test_only_permitted_clients_may_teach(nearword, scratch, spamc):
    def spam_samples():
        return nearword.json("status")[0]["samples"]["spam"]

    assert "successfully" not in spamc(SPAM, "-L", "spam").stdout
    train(nearword)
    before, local = spam_samples(), Spamc("-U", scratch / "spamd.sock")
    with Daemon(nearword, "--spamd", f"unix:{scratch}/spamd.sock") as daemon:
        local(SPAM, "-L", "spam")
        assert spam_samples() == before
        daemon.wait_for_log("is not in spamd.tell_users")
        configure(nearword, f"spamd.tell_users = ['{getpass.getuser()}']")
        assert daemon.reload()
        assert "successfully" in local(SPAM, "-L", "spam").stdout
        assert "already" in local(SPAM, "-L", "spam").stdout
        assert spam_samples() == before + 1
        assert "successfully" in local(SPAM, "-L", "forget").stdout
        assert spam_samples() == before
