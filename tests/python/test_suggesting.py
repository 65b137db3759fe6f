"""`suggest`, from no labels on."""

import json
import random

import numpy as np
import pytest

import lexatlas


def pile(sizes, seed=1):
    """Texts, and the topic of each."""
    draw = random.Random(seed)
    topics = [topic for topic, size in zip("abcdefgh", sizes, strict=False) for _ in range(size)]
    texts = [" ".join(f"{t * 4}{n}" for n in draw.sample(range(20), 6)) for t in topics]
    return texts, topics


def ids(text):
    return [json.loads(line)["id"] for line in text.splitlines()]


def test_with_no_labels_it_spreads_over_the_topics():
    texts, topics = pile([300, 40, 40, 40, 40, 40])
    chosen = lexatlas.suggest(texts, count=12)
    assert len(set(chosen)) == 12
    assert {topics[d] for d in chosen} == set("abcdef")
    assert topics[chosen[0]] == "a"


@pytest.mark.parametrize("known", ["a", "ab"])
def test_it_turns_to_what_the_labels_do_not_cover(known):
    texts, topics = pile([150, 150, 150])
    labels = [t if t in known and d % 10 == 0 else None for d, t in enumerate(topics)]
    chosen = lexatlas.suggest(texts, labels, count=10)
    assert all(labels[d] is None for d in chosen)
    assert sum(topics[d] not in known for d in chosen) >= 6


def test_it_goes_by_meaning_where_the_words_tell_nothing():
    texts, _ = pile([400])
    groups = np.arange(400) % 5
    vectors = np.random.default_rng(1).normal(size=(400, 32)) + 20 * np.eye(32)[groups]
    for documents in (lexatlas.WithVectors(texts, vectors), vectors):
        assert set(groups[lexatlas.suggest(documents, count=10)]) == set(range(5))


def test_with_meaning_and_labels_it_finds_the_group_that_has_none():
    texts, _ = pile([900])
    groups = np.arange(900) % 3
    vectors = np.random.default_rng(1).normal(size=(900, 32)) + 8 * np.eye(32)[groups]
    labels = [group if d < 30 and group < 2 else None for d, group in enumerate(groups)]
    chosen = lexatlas.suggest(lexatlas.WithVectors(texts, vectors), labels, count=10)
    assert len(set(chosen)) == 10
    assert sum(groups[chosen] == 2) >= 6


def test_copies_and_empty_texts_come_last():
    texts = ["", "red apple", "red apple", "green pear", "blue plum", "blue plum"]
    chosen = lexatlas.suggest(texts, [None] * 5 + ["fruit"], count=9)
    assert sorted(chosen[:2]) == [1, 3]
    assert chosen[2:] == [2, 4, 0]
    with pytest.warns(match="every document has a label"):
        assert lexatlas.suggest(texts, ["fruit"] * 6) == []
    with pytest.raises(lexatlas.Error, match="count"):
        lexatlas.suggest(texts, count=0)


def test_the_command_finds_labels_that_come_late_and_repeats_itself(shell, tmp_path):
    texts, topics = pile([5000, 5000, 200])
    texts = [text + " filler" * 20 for text in texts]
    labels = [None] * 10_100 + ["c"] * 100
    with open(tmp_path / "in.jsonl", "w") as file:
        for d, (text, label) in enumerate(zip(texts, labels, strict=True)):
            record = {"id": f"d{d}", "text": text, "kind": topics[d]}
            print(json.dumps(record | ({"label": label} if label else {})), file=file)
    said = shell("lexatlas suggest in.jsonl --count 7 2>err")
    assert "going by 100 labels" in (tmp_path / "err").read_text()
    assert ids(said) == [f"d{d}" for d in lexatlas.suggest(texts, labels, count=7)]
    assert shell("lexatlas suggest in.jsonl --count 7 --threads 1") == said
    table = shell("lexatlas suggest in.jsonl --count 7 --keep-fields kind -o out.csv; cat out.csv")
    assert table.split()[1:] == [f"{name},{topics[int(name[1:])]}" for name in ids(said)]


def test_labels_given_back_belong_to_the_piles_own_documents(shell, tmp_path):
    (tmp_path / "pile.csv").write_text("id,text\na,red apple\nb,red pear\nc,red plum\nd,red plum\n")
    (tmp_path / "back.csv").write_text("id,text,label\na,red apple,fruit\nb,red pear,\n")
    assert sorted(ids(shell("lexatlas suggest pile.csv back.csv 2>err"))) == ["b", "c", "d"]
    said = (tmp_path / "err").read_text()
    assert "3 of 3 unlabelled" in said and "repeated" not in said
    (tmp_path / "back.csv").write_text("id,text,label\na,green plum,fruit\n")
    assert "repeated with different texts" in shell("lexatlas suggest pile.csv back.csv 2>&1")
