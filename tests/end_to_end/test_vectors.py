"""Getting, learning and exploring vectors, with small made-up sources."""

import gzip
import lzma
import struct
from xml.etree import ElementTree

import pytest
from hub_rig import COMMIT, Hub, embeddings, encoder_model, safetensors, static_model, tokenizer
from program import ROOT

GLOVE = b"money 1 0 0\ncash 0.9 0.1 0\nlunch 0 1 0\n"
BINARY = b"3 3\n" + b"".join(
    line.split()[0] + b" " + struct.pack("<3f", *map(float, line.split()[1:])) + b"\n"
    for line in GLOVE.splitlines()
)
SAMPLES = ["--ham", ROOT / "etc/samples/ham.mbox", "--spam", ROOT / "etc/samples/spam.mbox"]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def import_file(nearword, content):
    path = write(nearword.folder, {"words.txt": content}) / "words.txt"
    return nearword.attempt("vectors", "import", path)


def ask(nearword, *question):
    lines = nearword.run("vectors", *question).splitlines()
    return {word: float(value) for word, value in (line.split("\t") for line in lines)}


def files_of(nearword):
    return {path: path.read_bytes() for path in (nearword.state / "vectors").iterdir()}


@pytest.fixture
def hub(nearword):
    with Hub() as server:
        nearword.environment.update(HF_ENDPOINT=server.url, no_proxy="127.0.0.1")
        nearword.environment.update(HF_TOKEN="", HF_TOKEN_PATH="", HF_HOME=str(nearword.folder))
        yield server


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        b"3 3\n" + GLOVE.replace(b"\n", b" \n"),
        b"\xef\xbb\xbf\r\n" + GLOVE.upper().replace(b" ", b"\t").replace(b"\n", b"\r\n\r\n")[:-4],
        GLOVE + b". . . 0 0 1\n",
        BINARY,
        gzip.compress(BINARY),
        lzma.compress(GLOVE),
    ],
    ids=["glove", "word2vec", "resaved", "phrase", "binary", "gzip", "xz"],
)
def test_every_form_of_a_word_list_gives_the_same_vectors(nearword, content):
    assert import_file(nearword, content).returncode == 0
    assert ask(nearword, "near", "Money") == {"cash": 0.994, "lunch": 0}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GLOVE + b"\ntea 1 2\n", "words.txt:5: 2 numbers, but every row must have 3"),
        (GLOVE + b"tea 1 2 3 4\n", "words.txt:4: 4 numbers"),
        (GLOVE + b"tea 1 NaN 3\n", 'words.txt:4: "NaN" is not a usable number'),
        (GLOVE + b"tea 1 1e30 3\n", '"1e30" is not'),
        (GLOVE + b"caf\xe9 1 2 3\n", "words.txt:4: the word is not UTF-8"),
        (b"4 3\n" + GLOVE, "truncated: the first line promises 4 words"),
        (BINARY[:-6], "truncated in word 3"),
        (gzip.compress(GLOVE)[:-12], "words.txt"),
        (GLOVE.decode().encode("utf-16"), "UTF-16"),
        (b"x" * 100_000, "too long"),
        (b"", "holds no vectors"),
    ],
    ids=range(11),
)
def test_a_bad_word_list_is_refused_with_its_cause(nearword, content, cause):
    import_file(nearword, GLOVE)
    before = files_of(nearword)
    done = import_file(nearword, content)
    assert (done.returncode, files_of(nearword)) == (65, before)
    assert cause in done.stderr


@pytest.mark.parametrize(
    "files",
    [
        static_model(),
        static_model("0_StaticEmbedding/", name="embedding.weight", kind="F16"),
        static_model(name="embeddings.word_embeddings.weight"),
    ],
    ids=["model2vec", "sentence-transformers", "transformer"],
)
def test_a_static_model_gives_any_word_a_vector(nearword, hub, files):
    hub.files = files
    for source in (["get", "example/model"], ["import", write(nearword.folder / "model", files)]):
        nearword.run("vectors", *source)
        assert list(ask(nearword, "near", "cashless")) == ["cash", "money", "lunch"]


def test_model2vec_weights_and_mapping_are_applied(nearword, hub):
    hub.files = static_model(
        mapping=("I64", [5], [0, 1, 3, 3, 4]), weights=("F32", [5], [1, 1, 3, 1, 1])
    )
    nearword.run("vectors", "get", "example/model")
    assert ask(nearword, "near", "cash", "--metric", "euclidean") == {"lunch": 2, "money": 3.162}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.safetensors", embeddings()[:-4], "truncated"),
        ("model.safetensors", b"version https://git-lfs", "not a safetensors file"),
        ("model.safetensors", embeddings(name="other"), "no tensor is named"),
        ("model.safetensors", safetensors({"embeddings": ("F32", [5], [0] * 5)}), "shape [5]"),
        ("model.safetensors", safetensors({"embeddings": ("F32", [4, 1], [0] * 4)}), "4 rows"),
        ("model.safetensors", safetensors({"embeddings": ("F32", [5, 9], [0])}), "does not fit"),
        ("model.safetensors", safetensors({"embeddings": ("U8", [5, 1], [0] * 5)}), "type U8"),
        ("model.safetensors", embeddings(weights=("F32", [5], [float("nan")] * 5)), "nan"),
        ("model.safetensors", embeddings(mapping=("I64", [5], [5] * 5)), "mapped to no row"),
        ("tokenizer.json", tokenizer("BPE"), "unknown tokenizer BPE"),
        ("tokenizer.json", tokenizer()[:-9], "not valid JSON"),
    ],
    ids=range(11),
)
def test_a_bad_model_is_refused_with_its_cause(nearword, name, content, cause):
    import_file(nearword, GLOVE)
    before = files_of(nearword)
    folder = write(nearword.folder / "model", {**static_model(), name: content})
    done = nearword.attempt("vectors", "import", folder)
    assert (done.returncode, files_of(nearword)) == (65, before)
    assert name in done.stderr and cause in done.stderr


@pytest.mark.parametrize(
    ("name", "fault", "code", "cause"),
    [
        ("example/model", {"spoil": lambda body: body[:-9]}, 69, "model.safetensors"),
        ("example/model", {"spoil": lambda body: body[:-1] + b"?"}, 65, "checksum"),
        ("example/model", {"status": 403}, 69, "HTTP 403"),
        ("example/model", {"files": {}}, 66, "has no tokenizer.json"),
        ("default", {}, 65, "checksum"),
        ("../model", {}, 64, "OWNER/MODEL"),
    ],
)
def test_a_failed_download_leaves_the_old_table(nearword, hub, name, fault, code, cause):
    import_file(nearword, GLOVE)
    before = files_of(nearword)
    vars(hub).update(fault)
    done = nearword.attempt("vectors", "get", name)
    assert (done.returncode, files_of(nearword)) == (code, before)
    assert cause in done.stderr
    assert not list(nearword.folder.glob("cache/nearword/*"))


def test_a_download_is_of_one_commit_through_the_proxy_and_made_once(nearword, hub):
    with Hub() as proxy:
        nearword.environment.update(http_proxy=proxy.url, no_proxy="", NO_PROXY="")
        nearword.run("vectors", "get", "example/model")
        nearword.run("vectors", "get", "example/model")
    assert (len(hub.requests), len(proxy.requests)) == (0, 4)
    assert f"{hub.url}/example/model/resolve/{COMMIT}/model.safetensors" in proxy.requests


def test_a_busy_hub_is_asked_again_when_it_says(nearword, hub):
    hub.refusals = [
        (429, {"Retry-After": 1}),
        (429, {"RateLimit": '"resolvers";r=0;t=0'}),
        (503, {"Retry-After": 0}),
    ]
    done = nearword.attempt("vectors", "get", "example/model")
    assert done.returncode == 0, done.stderr
    assert [line[-3:] for line in done.stderr.splitlines()] == ["1 s", "0 s", "0 s"]


@pytest.mark.parametrize(("seconds", "requests"), [(0, 6), (86400, 1)])
def test_a_hub_that_stays_busy_is_given_up(nearword, hub, seconds, requests):
    hub.refusals = [(429, {"Retry-After": seconds})] * 9
    done = nearword.attempt("vectors", "get", "example/model")
    assert (done.returncode, len(hub.requests)) == (69, requests)
    assert "HTTP 429" in done.stderr


@pytest.mark.parametrize("variable", ["", "hf_made_up"])
def test_the_token_goes_to_the_hub_and_to_no_other_host(nearword, hub, variable):
    nearword.environment["HF_TOKEN"] = variable
    (nearword.folder / "token").write_text("hf_saved\r\n")
    with Hub() as storage:
        hub.content_host = storage.url
        nearword.run("vectors", "get", "example/model")
    assert set(hub.tokens) == {f"Bearer {variable or 'hf_saved'}"}
    assert set(storage.tokens) == {None}


def test_counts_of_following_words_give_exact_distances(nearword):
    text = nearword.folder / "text"
    text.write_text("the cat sat . the dog sat . the cat ran . the dog slept .")
    for source in (["--text", text], [text]):
        nearword.run("vectors", "train", "--method", "counts", *source)
        from_cat = ask(nearword, "near", "cat", "--metric", "l1")
        assert (from_cat["dog"], from_cat["sat"], from_cat["the"]) == (2, 4, 6)
    matrix = nearword.run("vectors", "compare", "ran", "slept", "--metric", "l1")
    assert matrix.splitlines()[1].split() == ["ran", "0.000", "0.000"]


def test_new_vectors_rebuild_the_model_and_the_old_ones_bring_it_back(nearword):
    import_file(nearword, GLOVE)
    nearword.run("train", *SAMPLES)
    first = (nearword.state / "model").read_bytes()
    assert "rebuilt from" in nearword.run("vectors", "train", "--min-count", "2")
    assert nearword.json("vectors", "info")[0]["used_by_model"]
    assert (nearword.state / "model").read_bytes() != first

    picture = ElementTree.fromstring(nearword.run("vectors", "map", "--limit", "40"))
    assert len(picture.findall("{*}circle")) > 20
    assert "<canvas" in nearword.run("vectors", "map", "--dimensions", "3")

    import_file(nearword, GLOVE)
    assert (nearword.state / "model").read_bytes() == first


def test_distilling_gives_the_sites_own_words_rows(nearword):
    files = {**encoder_model(), "text": b"cashless " * 3}
    folder = write(nearword.folder / "model", files)
    done = nearword.attempt("vectors", "import", "--encoder", folder)
    if done.returncode == 69:
        pytest.skip(done.stderr)
    nearword.run("vectors", "distil", "--text", folder / "text")
    assert set(list(ask(nearword, "near", "cash"))[:2]) == {"money", "cashless"}

    before = files_of(nearword)
    write(folder, {"model.onnx": files["model.onnx"][:-20]})
    done = nearword.attempt("vectors", "import", "--encoder", folder)
    assert (done.returncode, files_of(nearword)) == (65, before)


def test_without_vectors_a_question_says_how_to_get_them(nearword):
    done = nearword.attempt("vectors", "near", "money")
    assert done.returncode == 66 and "vectors get" in done.stderr


def test_king_less_man_plus_woman_is_queen(nearword, corpora):
    nearword.run("vectors", "import", corpora / "glove-6B-100d-top100k.txt.xz")
    answers = list(ask(nearword, "analogy", "king", "man", "woman"))
    assert answers[0] == "queen" and len(answers) == 10 and "king" not in answers
