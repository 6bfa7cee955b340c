"""`setup dovecot` and `doctor`, on a private copy of whichever Dovecot is installed."""

import os
import re
import shutil
import smtplib

import pytest
from daemon_rig import Daemon, wait_until
from dovecot_rig import OLD_SYNTAX, Dovecot, needs_dovecot
from program import ROOT
from sample_mail import HAM, SPAM, train

pytestmark = needs_dovecot

OWN_SCRIPT = """
require "fileinto";
if header :contains "Subject" "own rule" { fileinto "INBOX.Own"; stop; }
"""
OWN_FOLDERS = """
namespace inbox {
  prefix = INBOX.
  separator = .
  mailbox "Unwanted mail" {
    special_use = \\Junk
  }
  mailbox Own {
    auto = create
  }
}
"""
OWN_SIEVE = (
    """
plugin {
  sieve_before = FOLDER/own/own.sieve
  sieve_pipe_bin_dir = FOLDER/own
  sieve_global_extensions = +editheader
  imapsieve_mailbox1_name = INBOX.Own
  imapsieve_mailbox1_before = file:FOLDER/own/own.sieve
}
"""
    if OLD_SYNTAX
    else """
sieve_pipe_bin_dir = FOLDER/own
sieve_global_extensions = editheader
sieve_script own {
  type = before
  path = FOLDER/own/own.sieve
}
"""
)


@pytest.fixture
def dovecot(nearword, scratch):
    relay = '[training]\nlabel_relays = ["nobody"]'
    labels = f'[labels]\nlisten = "unix:{scratch}/labels.sock"'
    nearword.configure(f'state = "{nearword.state}"\n{relay}\n{labels}\n')
    return Dovecot(scratch, nearword.config)


def finding(dovecot, transport="lmtp:unix:private/dovecot-lmtp"):
    """The last that `doctor` has on Dovecot, beside a Postfix that delivers so."""
    postfix = dovecot.folder.parent / "postfix"
    postfix.mkdir(exist_ok=True)
    main = f"myhostname = mx.example.org\nqueue_directory = {postfix}\n"
    for name, text in (("main.cf", f"{main}virtual_transport = {transport}\n"), ("master.cf", "")):
        (postfix / name).write_text(text)
        os.utime(postfix / name, (1e9, 1e9))
    report = dovecot.attempt("doctor", "--postfix-config", postfix).stdout
    return re.findall(r"(\w+) +dovecot: (.*)", report)[-1]


def files_of(dovecot):
    paths = (path for path in dovecot.folder.rglob("*") if path.suffix != ".old")
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_setup_shows_then_applies_once_and_undoes_exactly(dovecot):
    original = files_of(dovecot)
    assert "file-spam.sieve" in dovecot.setup()
    assert files_of(dovecot) == original
    assert finding(dovecot)[0] == "advice"
    dovecot.setup("--apply")
    assert "nothing to change" in dovecot.setup("--apply")
    assert finding(dovecot)[0] == "ok"
    assert "delivers past Dovecot" in finding(dovecot, transport="virtual")[1]
    dovecot.setup("--undo")
    assert files_of(dovecot) == original
    assert "nothing to change" in dovecot.setup("--undo")


def test_doctor_finds_and_setup_mends_what_was_changed_since(dovecot):
    dovecot.setup("--apply")
    script = dovecot.folder / "nearword/learn-spam.sieve"
    script.write_text("# edited\n")
    assert finding(dovecot) == ("advice", f"{script} is not this release's")
    dovecot.setup("--apply")
    assert script.with_suffix(".sieve.old").read_text() == "# edited\n"
    script.unlink()
    assert finding(dovecot) == ("PROBLEM", f"{script} is missing")
    dovecot.setup("--apply")

    with dovecot.settings.open("a") as settings:
        settings.write("protocol imap {\n  mail_plugins = quota\n}\n")
    assert finding(dovecot)[0] == "PROBLEM"
    dovecot.setup("--apply")
    assert finding(dovecot)[0] == "ok"
    assert "quota" in dovecot.doveconf()


def test_a_recipe_that_was_copied_by_hand_is_taken_over_and_removed(dovecot):
    shutil.copytree(ROOT / "etc/dovecot/nearword", dovecot.folder / "nearword")
    recipe = ROOT / "etc/dovecot" / ("90-nearword.conf" if OLD_SYNTAX else "90-nearword-2.4.conf")
    copied = recipe.read_text().replace("/etc/dovecot", str(dovecot.folder))
    (dovecot.folder / "conf.d/90-nearword.conf").write_text(copied)
    dovecot.setup("--apply")
    assert finding(dovecot)[0] == "ok"
    assert dovecot.doveconf().count("learn-spam.sieve") == 1
    dovecot.setup("--undo")
    assert ".sieve" not in dovecot.doveconf()


def test_a_change_that_dovecot_does_not_take_is_taken_back(dovecot):
    (dovecot.folder / "nearword").mkdir()
    (dovecot.folder / "nearword/learn-spam.sieve").write_text("# an earlier release's\n")
    (dovecot.folder / "nearword/broken.sieve").write_text("no such command\n")
    before = files_of(dovecot)
    done = dovecot.attempt("setup", "dovecot", "--apply")
    assert done.returncode == 78 and "broken.sieve" in done.stderr
    assert {p: text for p, text in files_of(dovecot).items() if p.suffix != ".svbin"} == before


def test_the_sites_own_junk_folder_and_scripts_keep_working(nearword, dovecot):
    (dovecot.folder / "own").mkdir()
    (dovecot.folder / "own/own.sieve").write_text(OWN_SCRIPT)
    own = OWN_FOLDERS + OWN_SIEVE.replace("FOLDER", str(dovecot.folder))
    (dovecot.folder / "conf.d/90-sieve.conf").write_text(own)
    config = nearword.config.read_text()
    train(nearword, config)
    junk = '"INBOX.Unwanted mail"'

    def count(folder):
        return int(imap.select(folder)[1][0])

    def learned(label):
        return nearword.json("status")[0]["samples"][label]

    with Daemon(nearword), dovecot, dovecot.login("user@example.org") as imap:
        assert "nothing to change" in dovecot.setup("--apply")
        with smtplib.LMTP("127.0.0.1", dovecot.lmtp_port, "localhost") as lmtp:
            for message in ("X-Spam-Flag: YES\n" + HAM, SPAM, "Subject: own rule\n\nHello\n"):
                lmtp.sendmail("sender@example.net", "user@example.org", message)
        assert [count(name) for name in ("INBOX", junk, "INBOX.Own")] == [1, 1, 1]

        for label, source, target in (("spam", "INBOX", junk), ("ham", junk, "INBOX")):
            before = learned(label)
            imap.select(source)
            assert imap.xatom("MOVE", "1", target)[0] == "OK"
            wait_until(lambda label=label, before=before: learned(label) > before, label)
    assert "editheader" in dovecot.doveconf()
