"""Mail as it is stored on real machines: packed, in other programs' formats, and behind NFS."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from program import give_away, needs_root
from sample_mail import SAMPLES, SPAM, train

RAW = SPAM.encode()
BAD_DATA = 65


def piped(*command):
    return lambda raw: subprocess.check_output(command, input=raw)


def as_emlx(raw):
    return b"%-10d\n%s<?xml?><plist><key>winnings</key></plist>\n" % (len(raw), raw)


def as_zip(raw):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("1.eml", raw)
    return file.getvalue()


def as_tgz(raw):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("1.eml")
        entry.size = len(raw)
        archive.addfile(entry, io.BytesIO(raw))
    return file.getvalue()


PACKINGS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": piped("zstd"),
    "lz4": piped("lz4"),
}


@pytest.mark.parametrize("ending", [*PACKINGS, "emlx"])
def test_packed_mail_and_emlx_are_the_message_itself(nearword, scratch, ending):
    stored = PACKINGS.get(ending, as_emlx)(RAW)
    for name in (f"loose/1.{ending}", "maildir/cur/1:2,S"):
        (scratch / name).parent.mkdir(parents=True)
        (scratch / name).write_bytes(stored)
    words = nearword.run("words", stdin=RAW)
    for path in (f"loose/1.{ending}", "loose", "maildir"):
        assert nearword.run("words", scratch / path) == words
    assert nearword.run("words", stdin=stored) == words
    assert "learned 1" in nearword.run("learn", "spam", scratch / "loose")


@pytest.mark.parametrize("ending", PACKINGS)
def test_packing_that_is_cut_or_damaged_is_refused(nearword, ending):
    packed = PACKINGS[ending]((SAMPLES / "spam.mbox").read_bytes())
    middle = len(packed) // 2
    changed = packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1 :]
    for stored in (packed[:middle], changed):
        done = nearword.attempt("words", stdin=stored)
        assert done.returncode == BAD_DATA and "truncated or damaged" in done.stderr


@pytest.mark.parametrize(
    ("name", "stored", "way"),
    [
        ("mail.zip", as_zip(RAW), "unzip"),
        ("mail.tgz", as_tgz(RAW), "tar -xf"),
        ("mail.eml", SPAM.encode("utf-16"), "iconv -f UTF-16"),
        ("mail.eml", SPAM.encode("utf-16-le"), "iconv -f UTF-16LE"),
        ("mail.eml", SPAM.encode("utf-16-be"), "iconv -f UTF-16BE"),
        ("mail.msg", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504), "msgconvert"),
        ("mail.pst", b"!BDN" + bytes(504), "readpst"),
        ("u.1", b"2 M1e C65920080\n\1\2N          %016X\n%s" % (len(RAW), RAW), "doveadm backup"),
    ],
    ids=["zip", "tgz", "utf-16", "utf-16-le", "utf-16-be", "msg", "pst", "dbox"],
)
def test_other_formats_are_refused_with_the_way_to_convert_them(
    nearword, scratch, name, stored, way
):
    train(nearword)
    path = scratch / "folder" / name
    path.parent.mkdir()
    path.write_bytes(stored)
    for command in (["check"], ["train", "--spam"]):
        named = nearword.attempt(*command, path)
        assert (named.returncode, named.stdout) == (BAD_DATA, "")
        assert str(path) in named.stderr and way in named.stderr
        within = nearword.attempt(*command, path.parent)
        assert within.returncode != 0 and way in within.stderr


@pytest.mark.parametrize("date", ["2024-03-01T10:00:00Z", "Fr 1. Mär 10:00:00 2024"])
def test_an_mbox_is_cut_whatever_its_dates_look_like(nearword, date):
    usual = (SAMPLES / "spam.mbox").read_text()
    changed = re.sub(r"(?m)^(From \S+) .*", rf"\1 {date}", usual)
    assert changed != usual
    assert nearword.run("words", stdin=changed) == nearword.run("words", stdin=usual)


def test_junk_is_spam_where_the_inbox_is_a_folder_like_the_others(nearword, scratch):
    for folder, name in (
        ("INBOX", "ham-meeting"),
        ("Junk", "spam-plain"),
        ("Trash", "spam-disguised"),
    ):
        (cur := scratch / f"mail/ann/Maildir/.{folder}/cur").mkdir(parents=True)
        shutil.copy(SAMPLES / f"new/{name}.eml", cur / "1700000000:2,S")
    assert "learned 1 ham and 1 spam" in nearword.run("train", "--maildirs", scratch / "mail")


@needs_root
def test_root_reads_what_only_its_user_id_may(nearword, scratch):
    """Without these capabilities a local disk acts as an NFS server does: it looks at the id."""
    train(nearword)
    give_away(nearword.state)
    inbox = scratch / "export/ann/Maildir/.Junk/cur"
    inbox.mkdir(parents=True)
    shutil.copy(SAMPLES / "new/spam-plain.eml", inbox / "1:2,S")
    subprocess.run(["chmod", "-R", "go=", scratch / "export"], check=True)
    command = nearword.command("train", "--maildirs", scratch / "export/ann")
    wrapper = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"]
    done = subprocess.run(wrapper + command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "learned 0 ham and 1 spam" in done.stdout
    assert {path.owner() for path in nearword.state.rglob("*")} == {"nobody"}
