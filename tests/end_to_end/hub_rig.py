"""Small published-style models, and a stand-in for Hugging Face on loopback that serves them."""

import hashlib
import json
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0ffee" * 6 + "abcd"
ROWS = {
    "[UNK]": [9, 9, 9],
    "money": [1, 0, 0],
    "cash": [0.9, 0.1, 0],
    "lunch": [0, 1, 0],
    "##less": [0, 0, 0.25],
}
FORMATS = {"F32": "f", "F16": "e", "I64": "q"}


def safetensors(tensors):
    """`tensors` maps a name to its type, shape and numbers."""
    header, data = {"__metadata__": {}}, b""
    for name, (kind, shape, numbers) in tensors.items():
        packed = struct.pack(f"<{len(numbers)}{FORMATS.get(kind, 'b')}", *numbers)
        offsets = [len(data), len(data) + len(packed)]
        header[name] = {"dtype": kind, "shape": shape, "data_offsets": offsets}
        data += packed
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def embeddings(name="embeddings", kind="F32", **others):
    numbers = [number for row in ROWS.values() for number in row]
    return safetensors({name: (kind, [len(ROWS), 3], numbers), **others})


def tokenizer(kind="WordPiece", tokens=ROWS):
    vocabulary = {token: index for index, token in enumerate(tokens)}
    description = {
        "added_tokens": [{"id": vocabulary[t], "special": True} for t in tokens if t[0] == "["],
        "normalizer": {"type": "BertNormalizer", "lowercase": True, "strip_accents": None},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": kind, "continuing_subword_prefix": "##", "vocab": vocabulary},
    }
    return json.dumps(description).encode()


def static_model(folder="", **options):
    return {
        f"{folder}tokenizer.json": tokenizer(),
        f"{folder}model.safetensors": embeddings(**options),
    }


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def protobuf(*fields):
    """Each field is its number, and a whole number or bytes."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def encoder_model():
    """An ONNX network of one step, which looks each token up. The numbers are onnx.proto's."""
    rows = {**ROWS, "[CLS]": [0, 0, 0.01], "[SEP]": [0, 0, 0.01]}
    numbers = b"".join(struct.pack("<32f", *row, *[0] * 29) for row in rows.values())
    table = protobuf((1, len(rows)), (1, 32), (2, 1), (8, b"table"), (9, numbers))
    step = protobuf((1, b"table"), (1, b"input_ids"), (2, b"last_hidden_state"), (4, b"Gather"))
    ids, output = (
        protobuf((1, name), (2, protobuf((1, protobuf((1, kind))))))
        for name, kind in ((b"input_ids", 7), (b"last_hidden_state", 1))
    )
    graph = protobuf((1, step), (2, b"lookup"), (5, table), (11, ids), (12, output))
    network = protobuf((1, 8), (7, graph), (8, protobuf((2, 13))))
    return {"tokenizer.json": tokenizer(tokens=rows), "model.onnx": network}


class Handler(BaseHTTPRequestHandler):
    """Like the hub, it announces a file's checksum and redirects to its content."""

    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        hub.tokens.append(self.headers["Authorization"])
        if hub.refusals:
            return self.answer(*hub.refusals.pop(0))
        if "/content/" in self.path:
            name = self.path.split("/content/")[1]
            body = hub.files[name]
            sent = hub.spoil(body) if name.endswith(".safetensors") else body
            return self.answer(200, {"Content-Length": len(body)}, sent)
        name = self.path.split("/resolve/")[1].split("/", 1)[1]
        if name not in hub.files:
            return self.answer(404, {})
        checksum = hashlib.sha256(hub.files[name]).hexdigest()
        headers = {"X-Linked-ETag": f'"{checksum}"', "X-Repo-Commit": COMMIT}
        return self.answer(
            hub.status, {**headers, "Location": f"{hub.content_host}/content/{name}"}
        )

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = static_model()
        self.status = 302
        self.spoil = lambda body: body
        self.refusals = []  # each a status and headers, for one request
        self.content_host = ""
        self.requests = []
        self.tokens = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
