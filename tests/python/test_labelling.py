"""The server of `label`, as its page uses it. tests/views has the page itself."""

import json
import os
import shutil
import signal
import subprocess
import time
import urllib.error
import urllib.request

import numpy as np
import pytest
from conftest import ROOT

PROGRAM = os.environ.get("LEXATLAS", ROOT / "build/bin/lexatlas")


class Workbench:
    def __init__(self, folder, arguments):
        self.folder = folder
        # The tests themselves may run under nohup.
        command = ["env", "--default-signal", PROGRAM, "label", *arguments.split(), "--port", "0"]
        self.process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.stderr.read()
        self.state = self.await_model()

    def ask(self, path, headers=(), **body):
        data = json.dumps({"session": self.state["session"]} | body).encode()
        request = urllib.request.Request(f"{self.url}/{path}", data, dict(headers))
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.load(response)

    def do(self, path, **body):
        self.state = self.ask(path, **body)
        return self.state

    def refusal(self, path, **body):
        with pytest.raises(urllib.error.HTTPError) as refused:
            self.ask(path, **body)
        with refused.value as response:
            return response.status, json.load(response)["error"]

    def await_model(self):
        """It looks on as a reviewer: a document that was asked for too early would stay."""
        for _ in range(3000):
            with urllib.request.urlopen(f"{self.url}/state?reviewing=true", timeout=30) as response:
                state = json.load(response)
            if not state["busy"]:
                assert state["failure"] == ""
                return state
            time.sleep(0.01)
        pytest.fail("it is still learning")

    def settle(self, **body):
        self.await_model()
        return self.do("show", **body)

    def answer(self, labels):
        card = self.settle()["card"]
        self.do("label", document=card["document"], labels=[labels[card["document"]]])
        return card

    def sizes(self):
        return {one["name"]: one["count"] for one in self.state["classes"]}

    def written(self):
        self.settle()
        return [json.loads(line) for line in (self.folder / "out.jsonl").read_text().splitlines()]

    def kill(self):
        self.process.kill()
        return self.process.communicate()[1]


@pytest.fixture
def start(tmp_path, tickets):
    """Starts the workbench on the tickets, or on other records."""
    started = []

    def run(options="-o out.jsonl", records=None):
        records = records or [{"text": text} for text in tickets[0]]
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records))
        started.append(Workbench(tmp_path, f"in.jsonl {options}"))
        return started[-1]

    yield run
    for bench in started:
        if bench.process.returncode is None:
            bench.kill()


def test_it_learns_and_only_drawn_documents_test_it(start, tickets, shell):
    texts, labels = tickets
    bench = start()
    cards = [bench.answer(labels) for _ in range(40)]
    assert [card["reason"] for card in cards] == (["suggested"] * 3 + ["drawn"]) * 10
    for card in cards[-10:]:
        assert card["likeliest"][0] == labels[card["document"]]
        assert card["words"] and set(card["words"]) <= set(card["text"].split())
        assert labels[texts.index(card["like"])] == card["likeliest"][0]
    curve = bench.settle()["curve"]
    assert curve["tests"] == 10
    assert curve["points"][-1] == pytest.approx(
        {"labels": 30, "accuracy": 1, "low": 0.7225, "high": 1}, abs=1e-3
    )
    assert "on 40 examples" in shell("lexatlas train out.jsonl -o model")


def test_the_curve_is_not_fooled_by_labels_that_mean_nothing(start):
    records = [{"text": f"only{n} here{n}"} for n in range(400)]
    labels = [str(n * 7919 % 401 % 4) for n in range(400)]
    bench = start(records=records)
    for _ in range(80):
        bench.answer(labels)
    assert all(point["accuracy"] < 0.7 for point in bench.settle()["curve"]["points"])


def test_every_step_survives_a_kill_and_can_be_undone_after_it(start):
    bench = start()
    first = bench.settle()["card"]
    steps = [
        ("label", {"document": first["document"], "labels": ["a", "b"]}),
        (
            "bulk",
            {"documents": [d for d in range(5) if d != first["document"]][:4], "labels": ["c"]},
        ),
        ("skip", {"document": 100 if first["document"] != 100 else 101}),
        ("add", {"name": " d "}),
        ("rename", {"name": "c", "to": "e"}),
        ("rename", {"name": "a", "to": "b"}),
        ("remove", {"name": "e"}),
    ]
    history = []
    for path, body in steps:
        history.append((bench.sizes(), bench.state["skipped"], bench.written()))
        bench.do(path, **body)
    bench.kill()
    bench = start()
    assert bench.sizes() == {"b": 1, "d": 0}
    assert history[-1][0] == {"b": 1, "e": 4, "d": 0}
    assert {len(one["labels"]) for one in history[2][2]} == {1, 2}
    for before in reversed(history):
        bench.do("undo")
        assert (bench.sizes(), bench.state["skipped"], bench.written()) == before
    assert bench.state["card"]["document"] == first["document"]
    assert bench.refusal("undo") == (400, "there is nothing to undo")


def test_labels_follow_their_texts_when_the_input_changes(start):
    bench = start(records=[{"text": text} for text in ("one", "two", "three")])
    bench.do("label", document=0, labels=["odd"])
    stale = bench.do("label", document=1, labels=["even"])["session"]
    bench.kill()
    bench = start(records=[{"text": text} for text in ("four", "three", "two")])
    assert [(one["text"], one["label"]) for one in bench.written()] == [
        ("two", "even"),
        ("one", "odd"),
    ]
    assert bench.refusal("skip", document=0, session=stale)[0] == 409
    assert "no longer has 1 labelled document" in bench.kill()


def test_the_inputs_own_labels_and_fields_outlast_it(start):
    records = [
        {"id": text, "text": text, "label": label, "size": str(len(text))}
        for text, label in {"one": "a", "two": "b", "three": "a", "four": ""}.items()
    ]
    options = "-o out.jsonl --keep-fields size"
    bench = start(options, records)
    bench.do("skip", document=0)
    bench.do("label", document=3, labels=["b"])
    bench.do("rename", name="a", to="c")
    before = sorted(bench.written(), key=str)
    assert [one["label"] + one["size"] for one in before] == ["b4", "c3", "c5", "b3"]
    bench.kill()
    for _ in range(2):
        bench = start(options, [records[2] | {"label": ""}])
        assert sorted(bench.written(), key=str) == before
        said = bench.kill()
        assert "has 3 labelled documents" in said and "the labels of 1 document" in said


def test_labels_given_back_belong_to_the_piles_own_documents(start, tickets, tmp_path):
    back = [{"id": d + 1, "text": tickets[0][d], "label": tickets[1][d]} for d in range(6)]
    (tmp_path / "back.jsonl").write_text("".join(json.dumps(one) + "\n" for one in back))
    np.save(tmp_path / "v.npy", np.random.default_rng(1).normal(size=(126, 32)))
    bench = start("back.jsonl -o out.jsonl --vectors v.npy")
    assert (bench.state["documents"], bench.state["labelled"]) == (120, 6)
    rest = {"words": "", "among": "unlabelled"}
    bench.do("bulk", query=rest, labels=["rest"], **{"except": []})
    assert [one["label"] for one in bench.written()] == tickets[1][:6] + ["rest"] * 114
    assert "repeated" not in bench.kill()


def test_the_ledger_is_whole_alone_and_replaces_only_what_it_wrote(start, shell, tmp_path):
    bench = start()
    bench.do("label", document=0, labels=["a"])
    bench.settle()
    shutil.copy(tmp_path / "out.jsonl.sqlite", tmp_path / "older.jsonl.sqlite")
    shutil.copy(tmp_path / "out.jsonl", tmp_path / "moved.jsonl")
    bench.do("label", document=1, labels=["b"])
    bench.settle()
    bench.kill()
    shell("cp out.jsonl.sqlite moved.jsonl.sqlite; cp out.jsonl older.jsonl")
    moved = start("-o moved.jsonl")
    moved.process.send_signal(signal.SIGHUP)
    assert "wrote moved.jsonl: 2 labelled" in moved.process.communicate(timeout=30)[1]
    assert moved.process.returncode == 0
    said = shell("timeout 20 lexatlas label in.jsonl -o older.jsonl --port 0 2>&1", 1)
    assert "is newer than older.jsonl.sqlite" in said
    shell("cmp out.jsonl older.jsonl; mv older.jsonl kept.jsonl")
    assert start("kept.jsonl -o older.jsonl").sizes() == {"a": 1, "b": 1}


def test_a_search_labels_all_that_it_finds_but_those_left_out(start, tickets):
    bench = start()
    query = {"words": "PARCEL lost", "among": "unlabelled"}
    matching = [d for d, text in enumerate(tickets[0]) if "parcel" in text and "lost" in text]
    assert [row["document"] for row in bench.ask("search", query=query)["rows"]] == matching
    bench.do("bulk", query=query, labels=["lost"], **{"except": matching[:1]})
    assert [int(one["id"]) - 1 for one in bench.written()] == matching[1:]
    assert bench.ask("search", query=query)["count"] == 1
    phrase = {"words": '"parcel lost"', "among": "all"}
    assert bench.ask("search", query=phrase)["count"] == sum("parcel lost" in t for t in tickets[0])


def test_it_doubts_the_wrong_label_until_that_is_looked_at(start, tickets):
    records = [{"text": text, "label": label} for text, label in zip(*tickets, strict=True)]
    records[0]["label"] = "login"
    bench = start(records=records)
    assert bench.settle()["card"] is None
    card = bench.do("show", reviewing=True)["card"]
    assert (card["document"], card["doubt"]["labels"]) == (0, ["billing"])
    bench.do("skip", document=0)
    assert bench.settle()["doubts"] == 0
    assert bench.written()[0]["label"] == "login"


def test_of_several_labels_a_doubt_keeps_those_that_are_right(start, tickets):
    records = [
        {"text": text, "labels": [label] + ["urgent"] * (label == "billing")}
        for text, label in zip(*tickets, strict=True)
    ]
    for document, labels in {0: ["billing"], 3: ["login", "urgent"], 6: ["login"]}.items():
        records[document]["labels"] = labels
    bench = start(records=records)
    for document in (0, 3, 6):
        doubt = bench.settle(document=document)["card"]["doubt"]
        assert sorted(doubt["labels"]) == ["billing", "urgent"]


def test_a_map_gives_the_first_classes_and_guesses_but_no_labels(start, tickets, shell):
    start("-o unused.jsonl").kill()
    shell("lexatlas cluster in.jsonl --clusters 3 -o map")
    bench = start("-o out.jsonl --map map")
    assert list(bench.sizes().values()) == [0, 0, 0]
    assert bench.written() == []
    topic = bench.settle(document=0)["card"]["topic"]
    bench.do("rename", name=topic, to="billing")
    assert bench.settle(document=3)["card"]["likeliest"][0] == "billing"
    query = {"words": "", "among": "topic", "name": "billing"}
    assert bench.ask("search", query=query)["count"] == 40


def test_with_meaning_it_guesses_where_the_words_tell_nothing(start, tmp_path):
    groups = np.arange(700) % 3
    noise = np.random.default_rng(1).normal(size=(700, 32))
    np.save(tmp_path / "v.npy", noise + 10 * np.eye(32)[groups])
    bench = start("-o out.jsonl --vectors v.npy", [{"text": f"{n}"} for n in range(700)])
    labels = [f"group {group}" for group in groups]
    cards = [bench.answer(labels) for _ in range(20)]
    assert len({card["document"] for card in cards}) == 20
    assert all(card["likeliest"][0] == labels[card["document"]] for card in cards[-8:])


def test_a_table_is_written_at_the_stop_and_train_reads_it(start, tickets, shell):
    bench = start("-o out.csv --keep-fields n", [{"text": t, "n": "=1"} for t in tickets[0]])
    for _ in range(9):
        bench.answer(tickets[1])
    bench.process.terminate()
    assert "wrote out.csv: 9 labelled documents" in bench.process.communicate(timeout=30)[1]
    assert bench.process.returncode == 0
    assert shell('grep -c ",\'=1" out.csv') == "9\n"
    assert "on 9 examples" in shell("lexatlas train out.csv -o model")


def test_it_refuses_what_would_lose_or_spoil_labels(start, shell, tmp_path):
    bench = start()
    assert "another program has it open" in shell(
        "lexatlas label in.jsonl -o out.jsonl --port 0 2>&1", 1
    )
    (tmp_path / "mine.jsonl").write_text("precious")
    assert "would be replaced" in shell("lexatlas label in.jsonl -o mine.jsonl --port 0 2>&1", 1)
    (tmp_path / "mine.jsonl.sqlite").write_text("no database" * 20)
    assert "not a database" in shell("lexatlas label in.jsonl -o mine.jsonl --port 0 2>&1", 1)
    assert (tmp_path / "mine.jsonl").read_text() == "precious"
    assert ".jsonl or .csv" in shell("lexatlas label in.jsonl -o - --port 0 2>&1", 2)
    for body in (
        {"document": 120, "labels": ["a"]},
        {"document": -1, "labels": ["a"]},
        {"document": 0, "labels": []},
        {"document": 0, "labels": [" "]},
        {"document": 0, "labels": ["a\nb"]},
        {"document": 0},
    ):
        assert bench.refusal("label", **body)[0] == 400
    assert "a list of labels" in bench.refusal("add", name="[a, b]")[1]
    foreign = {"Origin": "http://other.example"}
    assert bench.refusal("label", headers=foreign, document=0, labels=["a"])[0] == 403
    assert bench.written() == []
