"""A DNS server on loopback, so that no test asks any other."""

import socket
import struct
import threading

TXT = 16


class DnsServer:
    """Answers from `records`, by name, over UDP. `reply` may be replaced, to misbehave."""

    def __init__(self, port=0):
        self.records = {}
        self.ttl = 0
        self.asked = []
        self.held = None  # a list, for queries to wait in with their clients
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", port))
        self.address = f"127.0.0.1:{self.socket.getsockname()[1]}"
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            query, client = self.socket.recvfrom(4096)
            self.asked.append(question_of(query)[0])
            if self.held is not None:
                self.held.append((query, client))
            elif answer := self.reply(query):
                self.socket.sendto(answer, client)

    def reply(self, query):
        name, question = question_of(query)
        text = self.records.get(name)
        flags, answers = (0x8183, 0) if text is None else (0x8180, 1)
        head = query[:2] + struct.pack(">5H", flags, 1, answers, 0, 0) + question
        if text is None:
            return head
        pieces = [text[at : at + 255].encode() for at in range(0, len(text), 255)]
        data = b"".join(bytes([len(piece)]) + piece for piece in pieces)
        return head + struct.pack(">3HIH", 0xC00C, TXT, 1, self.ttl, len(data)) + data


def question_of(query):
    """The name that is asked for, and the bytes of the question."""
    labels, at = [], 12
    while size := query[at]:
        labels.append(query[at + 1 : at + 1 + size].decode().lower())
        at += 1 + size
    return ".".join(labels), query[12 : at + 5]
