"""`predict --reject`, and what `evaluate` says of answering only some documents."""

import csv
import json
import random

import numpy as np
import pytest

import lexatlas


def about(topics, count, seed):
    """Each text has three of its topic's thirty words, and three that any may have."""
    draw = random.Random(seed)
    labels = [topics[d % len(topics)] for d in range(count)]
    return [
        {
            "text": " ".join(
                [f"{label * 3}{draw.randrange(30)}" for _ in range(3)]
                + [f"common{draw.randrange(30)}" for _ in range(3)]
            ),
            "label": label,
        }
        for label in labels
    ]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def share_rejected(text):
    return np.mean([one["label"] is None for one in lines(text)])


@pytest.fixture
def files(tmp_path):
    write(tmp_path / "in.jsonl", about("abcd", 1200, 1))
    write(tmp_path / "like.jsonl", about("abcd", 2000, 2))
    write(tmp_path / "other.jsonl", about("z", 200, 3))
    return tmp_path


@pytest.mark.parametrize("options", ["", "--solver smo --kernel linear -C 1 --probability"])
def test_it_rejects_other_topics_and_about_its_rate_of_the_rest(shell, files, options):
    shell(f"lexatlas train in.jsonl -o model {options}")
    assert share_rejected(shell("lexatlas predict model other.jsonl --reject")) > 0.95
    assert 0.01 < share_rejected(shell("lexatlas predict model like.jsonl --reject")) < 0.07
    assert 0.2 < share_rejected(shell("lexatlas predict model like.jsonl --reject-rate 0.4")) < 0.45


def test_a_rejected_document_keeps_its_guess_and_score(shell, files):
    shell("lexatlas train in.jsonl -o model")
    plain = lines(shell("lexatlas predict model other.jsonl like.jsonl"))
    checked = lines(shell("lexatlas predict model other.jsonl like.jsonl --reject"))
    for before, after in zip(plain, checked, strict=True):
        assert after in (before, before | {"label": None, "guess": before["label"]})
    shell("lexatlas predict model other.jsonl like.jsonl --reject -o out.csv")
    with open(files / "out.csv", encoding="utf-8-sig") as table:
        assert [(row["label"], row["guess"]) for row in csv.DictReader(table)] == [
            (after["label"] or "", before["label"])
            for before, after in zip(plain, checked, strict=True)
        ]


def test_a_row_with_no_text_is_rejected_at_any_rate(shell, files):
    write(files / "few.jsonl", [{"text": ""}, {"text": None}, {"text": " \n"}, {"text": "common1"}])
    said = shell("lexatlas train in.jsonl -o m >&2; lexatlas predict m few.jsonl --reject-rate 0")
    assert [one["label"] is None for one in lines(said)] == [True, True, True, False]


def test_a_model_that_cannot_reject_says_why(shell, files):
    shell("lexatlas train in.jsonl -o plain --solver linear -C 1; lexatlas train in.jsonl -o model")
    assert "--probability" in shell("lexatlas predict plain in.jsonl --reject 2>&1", 2)
    assert "--reject-rate" in shell("lexatlas predict model in.jsonl --reject-rate 1 2>&1", 2)
    stored = "$ROOT/tests/stored/v1/text-resumed.model"
    assert "train it again" in shell(f"lexatlas predict {stored} in.jsonl --reject 2>&1", 2)


def test_a_model_with_no_held_out_labels_goes_by_its_unlabelled_documents():
    records = about("ab", 600, 1)
    vectors = np.random.default_rng(1).normal(size=(1200, 32))
    vectors[:1000:2, 0] += 6
    vectors[1:1000:2, 1] += 6
    texts = [one["text"] for one in records + about("ab", 400, 2) + about("z", 200, 3)]

    def part(first, last):
        return lexatlas.WithVectors(texts[first:last], vectors[first:last])

    model = lexatlas.TextClassifier().fit(part(0, 2), ["a", "b"], unlabelled=part(2, 600))
    assert model.reject(part(600, 1000)).mean() < 0.15
    assert model.reject(part(1000, 1200)).mean() > 0.9


def test_nearness_by_meaning_rejects_what_the_margins_take_for_a_class():
    vectors = np.random.default_rng(1).normal(size=(900, 32))
    vectors[::2, 0] += 10
    vectors[1::2, 0] -= 10
    vectors[800:, 1] += 12
    texts = [one["text"] for one in about("ab", 900, 1)]
    model = lexatlas.TextClassifier()
    model.fit(lexatlas.WithVectors(texts[:600], vectors[:600]), ["a", "b"] * 300)
    rejected = model.reject(lexatlas.WithVectors(texts[600:], vectors[600:]))
    assert rejected[:200].mean() < 0.1
    assert rejected[200:].mean() > 0.9
    assert model.reject(lexatlas.WithVectors([""], vectors[:1]), 0).all()


def test_python_answers_as_the_command_does(shell, files):
    shell("lexatlas train in.jsonl -o model")
    texts = [one["text"] for one in about("z", 200, 3) + about("abcd", 2000, 2)]
    said = lines(shell("lexatlas predict model other.jsonl like.jsonl --reject-rate 0.2"))
    model = lexatlas.TextClassifier.load(files / "model")
    assert model.predict(texts, reject=0.2).tolist() == [one["label"] for one in said]
    assert model.reject(texts).tolist() == [x is None for x in model.predict(texts, reject=True)]


def test_of_several_labels_a_rejected_document_gets_none(shell, files):
    both = [{"text": "aaa1 bbb1 aaa2 bbb2", "label": ["a", "b"]}]
    write(files / "in.jsonl", about("abcd", 400, 1) + both)
    said = shell("lexatlas train in.jsonl -o m >&2; echo common1 | lexatlas predict m - --reject")
    assert json.loads(said)["labels"] == []
    assert lexatlas.TextClassifier.load(files / "m").predict([""], reject=True).tolist() == [[]]


def test_evaluate_counts_what_is_rejected(shell, files):
    shell("lexatlas train in.jsonl -o model")
    found = json.loads(shell("lexatlas evaluate model like.jsonl other.jsonl --reject --json"))
    like = share_rejected(shell("lexatlas predict model like.jsonl --reject"))
    other = share_rejected(shell("lexatlas predict model other.jsonl --reject"))
    assert found["reject"] == pytest.approx(
        {
            "rate": 0.05,
            "answered": 1 - like,
            "accuracy": 1,
            "outside": 200,
            "outside_rejected": other,
        }
    )


def test_each_threshold_gives_the_most_answers_at_its_precision(shell, files):
    test = about("abcd", 300, 2) + [one | {"label": "a"} for one in about("z", 200, 3)]
    write(files / "test.jsonl", test)
    shell("lexatlas train in.jsonl -o model")
    found = json.loads(shell("lexatlas evaluate model test.jsonl --precision 0.8,0.97 --json"))
    said = lines(shell("lexatlas predict model test.jsonl"))
    scores = np.array([one["score"] for one in said])
    right = np.array([a["label"] == b["label"] for a, b in zip(said, test, strict=True)])
    for cut in found["thresholds"] + found["by_share"]:
        answered = scores >= cut["min_score"]
        assert cut["coverage"] == pytest.approx(answered.mean())
        assert cut["precision"] == pytest.approx(right[answered].mean())
    for cut, wanted in zip(found["thresholds"], (0.8, 0.97), strict=True):
        reaching = [least for least in scores if right[scores >= least].mean() >= wanted]
        assert cut["coverage"] == pytest.approx(np.mean(scores >= min(reaching)))
    assert [cut["coverage"] for cut in found["by_share"]] == pytest.approx(
        np.arange(1, 21) / 20, abs=0.01
    )
