"""A running daemon with its web listener, and mail for it to decide on."""

import http.client
import json

from daemon_rig import Daemon, free_port, wait_until
from milter_client import scan

# Markup, SQL, a terminal escape, a formula and invalid UTF-8.
AWKWARD = b"=1+1 <img src=x onerror=document.title=1>'; DROP TABLE decision; -- \x1b[2J\xff"


def mail(subject, text, sender="sales@example.net"):
    return f"From: {sender}\nTo: user@example.org\nSubject: {subject}\n\n{text}\n"


def write_vectors(nearword):
    """A table of two topics, so that tests need no download."""
    topics = [
        "money cash prize free compensation offer",
        "lunch meeting friday agenda review sandwich",
    ]
    lines = [
        f"{word} {1 - topic} {topic} {place / 20}\n"
        for topic, words in enumerate(topics)
        for place, word in enumerate(words.split())
    ]
    path = nearword.folder / "vectors.txt"
    path.write_text("".join(lines))
    nearword.run("vectors", "import", path)


class Site(Daemon):
    def __init__(self, nearword):
        self.port = free_port()
        self.token = nearword.run("token").strip()
        super().__init__(nearword, "--web", f"inet:127.0.0.1:{self.port}")

    def receive(self, message, **envelope):
        """The id of the decision, once it is in the log."""
        name = scan(self.listen, message, **envelope).status["id"]
        wait_until(lambda: self.request(f"/api/decisions/{name}")[0] == 200, "the log row")
        return name

    def request(self, path, body=None, **headers):
        """The status and the text of the response."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            headers = {"Authorization": f"Bearer {self.token}", **headers}
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def json(self, path, body=None):
        status, text = self.request(path, body)
        assert status == 200, text
        return json.loads(text)
