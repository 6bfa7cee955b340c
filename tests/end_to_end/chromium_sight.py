"""What Chromium shows of a page of mail, beside what nearword reads in it.

Chromium has no network: it runs in an empty network namespace, resolves no name, and is driven
through a pipe. The page's own scripts do not run.
"""

import base64
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

SIGHT = Path(__file__).with_suffix(".js").read_text()
SEPARATOR = "zzseparator"


def can_leave_network():
    return subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode == 0


class OfflineChromium:
    """A context manager."""

    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        switches = (
            "--headless=new",
            "--no-sandbox",  # it cannot start as root or in a container
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--remote-debugging-pipe",
            f"--user-data-dir={self.profile.name}",
        )
        # The pipe is descriptors 3 and 4.
        shell = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *switches]
        self.process = subprocess.Popen(
            ["unshare", "-rn", *shell], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.received = b""
        self.calls = 0
        self.session = {}
        self.frame = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=self.frame, flatten=True)
        self.call("Emulation.setScriptExecutionDisabled", value=True)
        self.call("Network.enable")
        self.call("Network.setBlockedURLs", urls=["*://*"])
        window = {"width": 1024, "height": 768, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **window)
        return self

    def __exit__(self, *_):
        self.process.stdin.close()  # which ends it
        self.process.wait()
        self.process.stdout.close()
        self.profile.cleanup()

    def call(self, method, **parameters):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.received:
                more = os.read(self.process.stdout.fileno(), 1 << 20)
                assert more, "Chromium has gone"
                self.received += more
            message, self.received = self.received.split(b"\0", 1)
            if (answer := json.loads(message)).get("id") == self.calls:
                return answer["result"]

    def visible_text(self, page):
        staying = re.sub(r"(?i)http-equiv", "x-equiv", page)  # no refresh to another page
        self.call("Page.setDocumentContent", frameId=self.frame, html=staying)
        answer = self.call("Runtime.evaluate", expression=SIGHT, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"]["value"]


def words_in(program, media_type, bodies):
    """The set of words that `nearword words` finds in each body."""
    head = f"Subject: {SEPARATOR}\nContent-Type: {media_type}; charset=utf-8\n"
    head = f"From - Thu Jan  1 00:00:00 2026\n{head}Content-Transfer-Encoding: base64\n\n".encode()
    with tempfile.NamedTemporaryFile(suffix=".mbox") as mbox:
        for body in bodies:
            mbox.write(head + base64.encodebytes(body.encode(errors="replace")) + b"\n")
        mbox.flush()
        output = subprocess.run([program, "words", mbox.name], capture_output=True, check=True)
    return [set(words.split()) for words in output.stdout.decode().split(SEPARATOR + "\n")[1:]]


def differences(program, pages, visible_texts):
    """For each page: the visible words that we lose, and the unseen ones that we count."""
    ours = words_in(program, "text/html", pages)
    theirs = words_in(program, "text/plain", visible_texts)
    return [(shown - read, read - shown) for read, shown in zip(ours, theirs, strict=True)]
