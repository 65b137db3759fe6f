"""`lexatlas serve`, as its clients see it."""

import http.client
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import numpy as np
import pytest

TEXTS = ["refund my card", "", "locked out é \U0001f600", "parcel\nlost </script>", "zebra", "N/A"]


class Server:
    def __init__(self, folder, arguments):
        command = [folder / "bin/lexatlas", "serve", "--port", "0", *arguments]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline()
        self.port = int(self.url.rpartition(":")[2])

    def close(self):
        self.process.kill()
        self.process.communicate()

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=20))

    def socket(self, start=b""):
        client = socket.create_connection(("127.0.0.1", self.port), timeout=20)
        client.sendall(start)
        return client

    def ask(self, path, body=None, **headers):
        """The status and the text. With a body it is a POST."""
        with self.connect() as client:
            data = json.dumps(body) if isinstance(body, dict) else body
            client.request("GET" if body is None else "POST", path, data, headers)
            response = client.getresponse()
            return response.status, response.read().decode()

    def results(self, path="/predict", **body):
        status, text = self.ask(path, body)
        assert status == 200, text
        return json.loads(text)["results"]

    def metric(self, name):
        return sum(map(float, re.findall(rf"^{name}\S* (\S+)$", self.ask("/metrics")[1], re.M)))

    def wait_for(self, name, value):
        for _ in range(400):
            if self.metric(name) >= value:
                return
            time.sleep(0.05)
        raise AssertionError(f"{name} never reached {value}")


def head(length):
    return b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def serve(tmp_path, shell, tickets):
    """Starts servers in a folder that has a.model, b.model with its labels in capitals, and map."""
    for name, spell in (("a", str.lower), ("b", str.upper)):
        rows = [{"text": text, "label": spell(label)} for text, label in zip(*tickets, strict=True)]
        write_lines(tmp_path / f"{name}.jsonl", rows)
        shell(f"lexatlas train {name}.jsonl -o {name}.model")
    shell("lexatlas cluster a.jsonl -o map --clusters 3")
    write_lines(tmp_path / "new.jsonl", [{"text": text} for text in TEXTS])
    with ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(closing(Server(tmp_path, arguments)))


def test_answers_are_the_verbs_own_however_requests_are_batched(serve, shell):
    server = serve("a.model", "map", "other=b.model")
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+\n", server.url)
    cases = [
        ("predict a.model", {}),
        ("predict b.model", {"model": "other"}),
        ("predict a.model --top 2 --explain", {"top": 2, "explain": True}),
        ("predict a.model --reject", {"reject": True}),
        ("predict a.model --reject-rate 0.5 --min-score 1", {"reject_rate": 0.5, "min_score": 1}),
        ("place map", {}),
        ("place map --level 0", {"level": 0}),
    ]
    wanted = [lines(shell(f"lexatlas {command} new.jsonl")) for command, _ in cases]

    def agrees(number):
        command, options = cases[number % len(cases)]
        count = number // len(cases) % (len(TEXTS) + 1)
        found = server.results("/" + command.split()[0], texts=TEXTS[:count], **options)
        return found == wanted[number % len(cases)][:count]

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(agrees, range(400)))
    assert server.results("/predict?top=2&explain=true", texts=TEXTS) == wanted[2]
    assert server.results(records=[{"id": 7, "text": TEXTS[0]}]) == [wanted[0][0] | {"id": "7"}]
    assert server.results("/predict?reject_rate=.5&min_score=1.", texts=TEXTS) == wanted[4]
    assert server.results("/predict?model=other", texts=TEXTS, model="a") == wanted[1]
    for query in ("reject=false&reject_rate=0.5", "reject_rate=0.5&reject=false"):
        assert server.results(f"/predict?{query}", texts=TEXTS) == wanted[0]
    assert serve("a.model", "map", "--reject").results(texts=TEXTS) == wanted[3]


def test_numbers_in_records_stay_as_they_were_written(serve, shell, tmp_path):
    numbers = ["12345678901234567890", "12.50", "1e3", "-0", "[1.0, 2]", "NaN"]
    records = [f'{{"id": {number}, "text": {number}}}' for number in numbers]
    (tmp_path / "numbers.jsonl").write_text("\n".join(records))
    text = serve("a.model").ask("/predict", f'{{"records": [{",".join(records)}], "top": 1}}')[1]
    printed = lines(shell("lexatlas predict a.model numbers.jsonl --top 1"))
    assert json.loads(text)["results"] == printed
    assert [one["id"] for one in printed[:4]] == numbers[:4]


def test_models_of_tables_take_records_and_others_vectors(serve, shell, tickets, tmp_path):
    texts, labels = tickets
    rows = [
        {"text": text, "label": label, "user": {"age": len(label) + d % 2}, "plan": label[0]}
        for d, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    rows[1] |= {"user": {"age": None}, "plan": None}
    write_lines(tmp_path / "table.jsonl", rows)
    vectors = np.random.default_rng(1).random((len(rows), 20), np.float32)
    np.save(tmp_path / "own.npy", vectors)
    (tmp_path / "labels").write_text("\n".join(labels))
    fields = "table.jsonl --feature-fields user.age,plan"
    cases = [
        (fields, "table.jsonl", {"records": rows}),
        (f"{fields} --text-field none", "table.jsonl", {"records": rows}),
        ("own.npy --labels labels", "own.npy", {"vectors": vectors.tolist()}),
        (
            "a.jsonl --vectors own.npy",
            "a.jsonl --vectors own.npy",
            {"texts": texts, "vectors": vectors.tolist()},
        ),
    ]
    for made_from, given, body in cases:
        shell(f"lexatlas train {made_from} -o m.model; lexatlas cluster {made_from} -o som")
        server = serve("m.model", "som")
        for verb, model in (("predict", "m.model"), ("place", "som")):
            printed = lines(shell(f"lexatlas {verb} {model} {given}"))
            assert server.results(f"/{verb}", **body) == printed, (verb, made_from)
        status, text = server.ask("/predict", {"texts": ["only a text"]})
        assert status == 400 and re.search("records|vectors", text)


def test_bad_requests_are_refused_with_their_cause(serve):
    server = serve("a.model", "--max-body", "3M", "--max-batch", "5")
    for path, body, status, cause in [
        ("/predict", '{"texts": ["a"', 400, "broken JSON at byte 15"),
        ("/predict", "", 400, "empty"),
        ("/predict", '["a"]', 400, "not a JSON object"),
        ("/predict", '{"texts":' + "[" * 100_000, 400, "nested"),
        ("/predict", {"texts": "a"}, 400, "expected a list"),
        ("/predict", {"texts": [1]}, 400, "expected a string"),
        ("/predict", {"text": "a"}, 400, "no documents"),
        ("/predict", {"texts": ["a"], "top": -1}, 400, "top"),
        ("/predict", {"texts": ["a"], "tpo": 1}, 400, "tpo"),
        ("/predict", {"texts": ["a"], "reject_rate": 2}, 400, "not a share"),
        ("/predict", {"texts": ["a"], "model": "c"}, 404, "among"),
        ("/predict", {"texts": ["a"] * 6}, 413, "--max-batch"),
        ("/predict", '{"texts": [' + "0," * 6 + "and it reads no further", 413, "--max-batch"),
        ("/predict", '{"vectors": [[' + "0," * 1_000_001, 413, "1,000,000 values"),
        ("/predict", {"texts": ["a" * 5_000_000]}, 413, "--max-body"),
        ("/predict", iter([b" " * 100_000] * 40), 413, "--max-body"),
        ("/predict", None, 405, "POST"),
        ("/place", {"texts": ["a"]}, 404, "no map"),
        ("/nothing", None, 404, "/health"),
    ]:
        found, text = server.ask(path, body)
        assert found == status and cause in json.loads(text)["error"], text
    for start, status in [(head(10**12), b"413"), (b"\x00nonsense\r\n\r\n", b"400")]:
        with server.socket(start) as client:
            assert client.recv(100).split()[1] == status
    assert server.ask("/health", Long="a" * 20_000)[0] == 431
    assert server.ask("/predict", b'{"texts": ["refund \xff \\ud83d"]}')[0] == 200


def test_other_sites_and_clients_without_the_token_are_kept_out(serve, shell):
    assert "needs a token" in shell("lexatlas serve a.model --host 0.0.0.0 --port 0 2>&1", status=2)
    server = serve("a.model", "--allow-host", "proxy.test")
    own = f"127.0.0.1:{server.port}"
    for headers, status in [
        ({"Host": "localhost"}, 200),
        ({"Origin": f"http://{own}"}, 200),
        ({"Host": "proxy.test", "Origin": "https://proxy.test"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ]:
        assert server.ask("/predict", {"texts": []}, **headers)[0] == status, headers

    server = serve("a.model", "--token", "s3cret")
    assert server.ask("/health")[0] == 200
    for given, status in [("", 401), ("Bearer s3cre", 401), ("Bearer s3cret", 200)]:
        assert server.ask("/metrics", Authorization=given)[0] == status
    assert server.ask("/?token=wrong")[0] == 401
    with server.connect() as browser:
        browser.request("GET", "/?token=s3cret")
        cookie = browser.getresponse().headers["Set-Cookie"].partition(";")[0]
    assert server.ask("/", Cookie=cookie)[0] == 200


def test_slow_clients_time_out_and_starve_no_one(serve):
    server = serve("a.model", "--timeout", "1")
    with ExitStack() as stack:
        starts = [b"", b"POST /pre", head(8_000_000) + b"{"] * 100
        slow = [stack.enter_context(server.socket(start)) for start in starts]
        assert server.results(texts=["refund"])[0]["label"] == "billing"
        assert all(client.recv(1) == b"" for client in slow)
    with server.socket(head(1000)) as dripping, pytest.raises(ConnectionError):
        for _ in range(200):
            dripping.sendall(b" ")
            time.sleep(0.05)


def test_overload_gets_503_while_small_requests_go_on(serve):
    server = serve("a.model")
    with ExitStack() as stack:
        start = head(8_000_000) + b" " * 7_000_000
        clients = [stack.enter_context(server.socket(start)) for _ in range(14)]
        server.wait_for('lexatlas_responses_total{status="503"}', 1)
        assert server.results(texts=["refund"])[0]["label"] == "billing"
        for client in clients:
            client.sendall(b'{"texts": []}'.ljust(1_000_000))
        assert {client.recv(100).split()[1] for client in clients} == {b"200", b"503"}
    assert server.results(texts=["refund " * 100_000])[0]["label"] == "billing"


def test_a_replaced_model_is_taken_up_with_no_failed_request(serve, shell, tmp_path):
    shutil.copy(tmp_path / "a.model", tmp_path / "live.model")
    server = serve("live.model")
    busy = True
    seen = set()

    def keep_asking():
        while busy:
            seen.add(server.results(texts=["refund"])[0]["label"])
            time.sleep(0.002)

    def await_answer(label):
        for _ in range(2000):
            if label in seen:
                return
            time.sleep(0.01)
        pytest.fail(f"no client was answered {label}")

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(keep_asking) for _ in range(4)]
        try:
            await_answer("billing")
            (tmp_path / "live.model").write_bytes((tmp_path / "b.model").read_bytes()[:-100])
            server.wait_for("lexatlas_failed_reloads_total", 1)
            assert server.results(texts=["refund"])[0]["label"] == "billing"
            shell("cp b.model live.model")
            server.wait_for("lexatlas_reloads_total", 1)
            await_answer("BILLING")
            shell("lexatlas train a.jsonl -o live.model")
            server.wait_for("lexatlas_reloads_total", 2)
        finally:
            busy = False
        for client in clients:
            client.result()
    assert seen == {"billing", "BILLING"}


def test_a_maps_folder_may_go_and_come_back(serve, shell):
    server = serve("map")
    before = server.results("/place", texts=TEXTS)
    shell("rm -r map; lexatlas cluster a.jsonl -o next --clusters 2")
    assert server.results("/place", texts=TEXTS) == before
    shell("mv next map")
    server.wait_for("lexatlas_reloads_total", 1)
    after = lines(shell("lexatlas place map new.jsonl"))
    assert server.results("/place", texts=TEXTS) == after != before


def test_sigterm_lets_a_request_under_way_finish(serve):
    server = serve("a.model")
    body = b'{"texts": ["refund"]}'
    with server.socket() as idle, server.socket(head(len(body)) + body[:5]) as client:
        assert server.metric("lexatlas_connections") == 3
        os.kill(server.process.pid, signal.SIGTERM)
        assert idle.recv(1) == b""
        # In all, this takes longer than a client may pause.
        for byte in body[5:]:
            time.sleep(0.15)
            client.sendall(bytes([byte]))
        assert b'"label":"billing"' in client.makefile("rb").read()
    assert server.process.wait(20) == 0


def test_an_upload_that_goes_on_and_on_cannot_hold_up_the_stop(serve):
    server = serve("a.model", "--timeout", "0.5")
    with server.socket(head(8_000_000)) as client, pytest.raises(ConnectionError):
        server.ask("/health")
        server.process.terminate()
        for _ in range(400):
            client.sendall(b" " * 10_000)
            time.sleep(0.05)
    assert server.process.wait(20) == 0


def test_it_describes_and_counts_what_it_does(serve, shell):
    server = serve("a.model", "map/map.model")
    found = server.results(texts=TEXTS, top=1, explain=True, reject=True)
    assert server.metric("lexatlas_documents_total") == len(TEXTS)
    assert server.metric("lexatlas_request_seconds_count") == 1
    models = json.loads(server.ask("/models")[1])["models"]
    assert [(one["name"], one["path"]) for one in models] == [("a", "/predict"), ("map", "/place")]
    schemas = json.loads(server.ask("/openapi.json")[1])["components"]["schemas"]
    assert set().union(*found) <= set(schemas["Prediction"]["properties"])
    placed = server.results("/place", texts=TEXTS, level=0)
    assert set().union(*placed) <= set(schemas["Placement"]["properties"])
    assert "--port" in shell(f"lexatlas serve a.model --port {server.port} 2>&1", status=1)
    assert "NAME=PATH" in shell("lexatlas serve a.model a.model --port 0 2>&1", status=2)
