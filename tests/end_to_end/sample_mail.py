"""A small model and mail that it is sure of, for tests of the daemon."""

from program import ROOT

SAMPLES = ROOT / "etc/samples"
HAM = (SAMPLES / "new/ham-meeting.eml").read_text()
SPAM = (SAMPLES / "new/spam-plain.eml").read_text()
GTUBE = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"


def train(nearword, settings="", thresholds=""):
    """Trains on the sample mailboxes, and puts the spam threshold at one half."""
    configure(nearword, settings, thresholds)
    nearword.run("train", "--ham", SAMPLES / "ham.mbox", "--spam", SAMPLES / "spam.mbox")


def configure(nearword, settings="", thresholds=""):
    nearword.configure(f"{settings}\n[thresholds]\nunsure = 0.5\nspam = 0.5\n{thresholds}\n")


def body_of(raw):
    return raw.partition(b"\n\n")[2]
