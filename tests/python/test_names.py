"""A map's levels and its names file, in the command and in Python."""

import io
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lexatlas import DocumentMap, TextClassifier

HEADER = ["cluster", "label", "name", "level", "split", "document"]
CLUSTER = "lexatlas cluster in.csv --clusters 6 --keep-fields desk --time-field day"
STORED = Path(__file__).parents[1] / "stored/v1"


def write_tickets(path, seed):
    """Three areas, of two subjects each, of three matters each. They have no ids."""
    draw = random.Random(seed)
    rows = []
    for number in range(900):
        area, subject, matter = (draw.choice(letters) for letters in ("abc", "de", "fgh"))
        stems = [area, area + subject, area + subject, area + subject + matter]
        words = [f"w{stem}x{draw.choice('klmnp')}" for stem in stems * 4]
        rows.append((" ".join(words), area + subject, area, f"2024-03-0{1 + number % 3}"))
    pd.DataFrame(rows, columns=["text", "label", "desk", "day"]).to_csv(path, index=False)


class Mapped:
    """The tickets' map, and a file of edits for it."""

    def __init__(self, shell):
        write_tickets("in.csv", 1)
        shell(f"{CLUSTER} -o map")
        self.shell = shell
        self.json = json.loads(Path("map/map.json").read_text())
        self.levels = [level["topics"] for level in self.json["levels"]]
        self.level = self.json["cluster_level"]
        self.last = len(self.levels) - 1
        self.leaves = [document["leaf"] for document in self.json["documents"]]

    def topic(self, leaf, level):
        topic = self.levels[-1][leaf]
        for above in reversed(self.levels[level:-1]):
            topic = above[topic["parent"]]
        return topic

    def labels(self, level):
        return [self.topic(leaf, level)["label"] for leaf in self.leaves]

    def row(self, level, topic, name="", split="", document=""):
        return [topic, self.levels[level][topic]["label"], name, level, split, document]

    def write(self, *rows):
        pd.DataFrame(rows, columns=HEADER).to_csv("names.csv", index=False)

    def place(self, arguments="map in.csv --names names.csv"):
        return [json.loads(line) for line in self.shell(f"lexatlas place {arguments}").splitlines()]

    def names(self, level):
        return [row["name"] for row in self.place(f"map in.csv --names names.csv --level {level}")]

    def merge_and_move(self):
        """Merges clusters 1 and 2, and moves a document of 0 there. Returns it, and all names."""
        clusters = [document["cluster"] for document in self.json["documents"]]
        moved = clusters.index(0)
        merged = [self.row(self.level, cluster, "=both") for cluster in (1, 2)]
        self.write(*merged, self.row(self.level, 2, document=moved + 1))
        labels = self.labels(self.level)
        return moved, [
            "=both" if cluster in (1, 2) or d == moved else labels[d]
            for d, cluster in enumerate(clusters)
        ]


@pytest.fixture
def mapped(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Mapped(shell)


def test_the_levels_hold_the_documents_and_the_clusters(mapped):
    assert mapped.last > 0
    for level, topics in enumerate(mapped.levels):
        ids = [mapped.topic(leaf, level)["id"] for leaf in mapped.leaves]
        assert [topic["size"] for topic in topics] == [ids.count(i) for i in range(len(topics))]
        placed = mapped.place(f"map in.csv --level {level}")
        assert [row["topic"] for row in placed] == ids
        assert [row["name"] for row in placed] == mapped.labels(level)
    assert all(topic["parent"] is None for topic in mapped.levels[0])
    for document in mapped.json["documents"]:
        cluster = mapped.json["clusters"][document["cluster"]]
        part = mapped.topic(document["leaf"], min(mapped.level + 1, mapped.last))
        assert cluster["label"] == mapped.topic(document["leaf"], mapped.level)["label"]
        assert cluster["subclusters"][document["subcluster"]]["label"] == part["label"]
    assert mapped.place("map in.csv") == mapped.json["documents"]
    assert pd.read_csv("map/documents.csv").leaf.tolist() == mapped.leaves
    mapped.shell("lexatlas place map in.csv --level 0 -o placed.csv")
    assert pd.read_csv("placed.csv").topic_label.tolist() == mapped.labels(0)


def test_the_list_of_topics_is_a_names_file(mapped):
    topics = pd.read_csv("map/topics.csv")
    assert len(topics) == sum(map(len, mapped.levels))
    for row in topics.itertuples():
        assert row.size == mapped.levels[row.level][row.cluster]["size"]
    topics.assign(name=topics.level).to_csv("names.csv", index=False)
    assert set(mapped.names(mapped.last)) == {str(mapped.last)}


def test_each_level_has_its_own_names_and_splits_reach_down(mapped):
    leaf = mapped.leaves[0]
    splits = [
        mapped.row(at, mapped.topic(leaf, at)["id"], split="yes") for at in range(mapped.last)
    ]
    mapped.write(*splits, mapped.row(mapped.last, leaf, "mine"))

    def name(other):
        levels = range(mapped.last + 1)
        apart = [at for at in levels if mapped.topic(other, at) != mapped.topic(leaf, at)]
        return mapped.topic(other, apart[0])["label"] if apart else "mine"

    assert mapped.names(0) == [name(other) for other in mapped.leaves]
    mapped.write(mapped.row(mapped.last, leaf, "mine"))
    assert mapped.names(0) == mapped.labels(0)


def test_a_document_moves_to_the_first_child_and_a_stranger_stays(mapped):
    target = next(t["id"] for t in mapped.levels[0] if t != mapped.topic(mapped.leaves[0], 0))
    mapped.write(mapped.row(0, target, document=1))
    for level in mapped.levels[1:]:
        target = next(topic["id"] for topic in level if topic["parent"] == target)
    first, *rest = mapped.place()
    assert (first["leaf"], first["subcluster"]) == (target, 0)
    assert first["cluster"] == mapped.topic(target, mapped.level)["id"]
    assert [row["leaf"] for row in rest] == mapped.leaves[1:]

    write_tickets("other.csv", 2)
    stranger = mapped.place("map other.csv --names names.csv 2> said")[0]
    assert stranger["leaf"] == mapped.place("map other.csv")[0]["leaf"]
    assert 'did not move 1 document, such as "1"' in Path("said").read_text()


def test_cluster_carries_the_names_into_its_files(mapped):
    moved, names = mapped.merge_and_move()
    mapped.shell(f"{CLUSTER} -o named --names names.csv")
    named = json.loads(Path("named/map.json").read_text())
    assert [document["name"] for document in named["documents"]] == names
    assert named["clusters"][1]["label"] == "=both"
    assert named["clusters"][1]["original_label"] == mapped.json["clusters"][1]["label"]
    now, before = (pd.DataFrame(each["clusters"])["size"] for each in (named, mapped.json))
    assert (now - before).tolist() == [-1, 0, 1, 0, 0, 0]

    guarded = pd.Series(names).replace("=both", "'=both")
    assert pd.read_csv("named/documents.csv").cluster_label.tolist() == guarded.tolist()
    assert len(pd.read_csv("named/clusters.csv")) == 5
    for table, column in [("clusters", "size"), ("timeline", "size"), ("fields", "count")]:
        sizes = pd.read_csv(f"named/{table}.csv").groupby("label")[column].sum()
        assert sizes.to_dict() == guarded.value_counts().to_dict()

    for arguments in ("named in.csv", "named in.csv --names names.csv"):
        assert mapped.place(arguments) == named["documents"]
    mapped.write(mapped.row(mapped.level, 0, "first"))
    assert mapped.place("named in.csv --names names.csv") == mapped.place()
    assert mapped.place()[moved]["name"] == "first"


def test_moves_hold_with_vectors_and_for_a_text_with_no_place(mapped):
    table = pd.read_csv("in.csv")
    for name, width in [("in.npy", 6), ("wide.npy", 64)]:
        noise = np.random.default_rng(1).normal(0, 0.1, (900, width))
        np.save(name, np.eye(6, width)[pd.factorize(table.label)[0]] + noise)
    pd.concat([table, table[:1].assign(text="the")]).to_csv("more.csv", index=False)
    cases = {"in.csv --vectors in.npy": 1, "in.csv --vectors wide.npy": 1, "more.csv": 901}
    for documents, moved in cases.items():
        mapped.shell(f"lexatlas cluster {documents} -o other --clusters 6")
        cluster = 1 if mapped.place(f"other {documents}")[moved - 1]["cluster"] == 0 else 0
        label = DocumentMap.load("other").cluster_names_[cluster]
        mapped.write([cluster, label, "", "", "", moved])
        assert mapped.place(f"other {documents} --names names.csv")[moved - 1]["name"] == label
        mapped.shell(f"lexatlas cluster {documents} -o other --clusters 6 --names names.csv")
        assert pd.read_csv("other/documents.csv").cluster[moved - 1] == cluster
        said = mapped.shell(f"lexatlas train {documents} --labels-from other -o model 2>&1")
        assert "moved 1 document" in said


def test_a_wrong_file_costs_neither_the_old_map_nor_the_work(mapped):
    mapped.write([0, "apples", "fruit", "", "", ""])
    said = mapped.shell(f"cp -r map was; {CLUSTER} --seed 2 -o map --names names.csv 2>&1", 1)
    assert 'no cluster 0 labelled "apples"' in said
    assert "without names" in mapped.shell(f"{CLUSTER} -o new --names names.csv 2>&1", 1)
    mapped.shell("diff -r map was; diff -r map new")


def test_bad_files_are_refused_with_their_cause(mapped):
    row, last = mapped.row, mapped.last
    for rows, cause in [
        ([[0, "x", "", 9, "", ""]], "names level 9"),
        ([[999, "x", "", "", "", ""]], "no cluster 999"),
        ([["first", "x", "", "", "", ""]], 'cluster must be a number from 0, not "first"'),
        ([row(0, 0, split="maybe")], 'split must be "yes" or empty'),
        ([row(last, 0, split="yes")], "cannot be split"),
        ([row(0, 0, "a"), row(0, 0, "b")], 'named both "a" and "b"'),
        ([row(0, 0, "a", document=1)], "cannot name or split"),
        ([row(0, 0, document=901)], 'no document "901"'),
        ([row(0, 0, document=1), row(0, 1, document=1)], "to two topics"),
    ]:
        mapped.write(*rows)
        assert cause in mapped.shell("lexatlas place map in.csv --names names.csv 2>&1", 1)
    for content, cause in [
        (b"", 'no column "cluster"'),
        (b"cluster,name\n0,x\n", 'no column "label"'),
        (b"cluster,label,name\n0,red, green,x\n", "more cells than the header"),
        (b"cluster,label,name\n0,x,caf\xe9\n", "not in UTF-8"),
    ]:
        Path("names.csv").write_bytes(content)
        assert cause in mapped.shell("lexatlas place map in.csv --names names.csv 2>&1", 1)
    assert "has levels 0 to" in mapped.shell("lexatlas place map in.csv --level 9 2>&1", 2)
    assert "needs --labels-from" in mapped.shell("lexatlas train in.csv -o m --level 0 2>&1", 2)


def test_an_id_that_two_files_share_cannot_be_moved(mapped):
    write_tickets("other.csv", 2)
    mapped.shell("lexatlas cluster in.csv other.csv -o both")
    pd.read_csv("both/topics.csv")[:1].assign(document=1).to_csv("names.csv")
    assert "several" in mapped.shell("lexatlas place both in.csv --names names.csv 2>&1", 1)


def test_a_file_from_a_spreadsheet_reads_as_the_clean_one(mapped):
    _, names = mapped.merge_and_move()
    table = pd.read_csv("names.csv").replace("=both", "'=both").rename(columns=str.title)
    saved = table.to_csv(sep=";", index=False, lineterminator="\r\n", float_format="%d")
    Path("names.csv").write_text(f"{saved};;;;;\r\n", "utf-8-sig", newline="")
    assert mapped.names(mapped.level) == names


def test_a_map_of_the_first_release_moves_by_id_and_says_so(shell, tmp_path):
    model, texts = STORED / "map-resumed.model", STORED / "texts.jsonl"
    before = json.loads(shell(f"lexatlas place {model} {texts} --level 0").splitlines()[0])
    other = 1 if before["cluster"] == 0 else 0
    label = DocumentMap.load(model).cluster_names_[other]
    rows = [[other, label, "", "", "", before["id"]]]
    pd.DataFrame(rows, columns=HEADER).to_csv(tmp_path / "names.csv")
    lines = shell(f"lexatlas place {model} {texts} --names names.csv 2> said").splitlines()
    assert before["leaf"] == before["cluster"]
    assert json.loads(lines[0])["name"] == label
    assert "by id alone" in (tmp_path / "said").read_text()


def training_of(model):
    return TextClassifier.load(model).description_["training"]


def test_train_learns_the_names_and_says_what_its_figure_is(mapped):
    own = pd.read_csv("in.csv").label
    clusters = pd.Series(document["cluster"] for document in mapped.json["documents"])
    commonest = own.groupby(clusters).agg(lambda labels: labels.mode()[0])
    commonest[0] = "wrong"
    rows = [mapped.row(mapped.level, cluster, name) for cluster, name in commonest.items()]
    mapped.write(*rows, mapped.row(mapped.level, 0, document=clusters.tolist().index(1) + 1))
    names = pd.Series(mapped.names(mapped.level))
    said = mapped.shell("lexatlas train in.csv --labels-from map --names names.csv -o model 2>&1")
    assert f'"wrong" ({(clusters == 0).sum() + 1})' in said
    assert "Held-out agreement with the map" in said
    assert "its own labels are not used" in said
    assert f"own labels for {(names == own).mean():.1%} of 900" in said
    training = training_of("model")
    assert training["held_out"]["against"] == "map"
    assert training["labels_from"]["own_labels"]["agreement"] == (names == own).mean()

    mapped.shell("lexatlas train in.csv --labels-from map --level 0 -o model")
    broad = mapped.labels(0)
    predicted = pd.read_json(io.StringIO(mapped.shell("lexatlas predict model in.csv")), lines=True)
    assert (predicted.label == broad).mean() > 0.95
    compared = training_of("model")["labels_from"]["own_labels"]
    assert compared["agreement"] is None
    assert compared["purity"] == pytest.approx(pd.crosstab(own, pd.Series(broad)).max().sum() / 900)

    said = mapped.shell(
        "cut -d, -f1 in.csv > a.csv; lexatlas train a.csv --labels-from map -o m 2>&1"
    )
    assert "own labels" not in said


def test_python_has_the_commands_levels_and_names(mapped):
    texts = pd.read_csv("in.csv").text
    topics = DocumentMap(n_clusters=6).fit(texts)
    assert topics.leaves_.tolist() == mapped.leaves
    assert topics.cluster_level_ == mapped.level
    for level, expected in enumerate(mapped.levels):
        for member in ("id", "parent", "label", "size", "terms", "mixed"):
            found = topics.levels_[level][: len(expected)]
            assert [topic[member] for topic in found] == [topic[member] for topic in expected]
        ids = [mapped.topic(leaf, level)["id"] for leaf in mapped.leaves]
        assert topics.predict(texts, level=level).tolist() == ids
    assert (topics.predict([""])[0], topics.predict_names([""])[0]) == (-1, None)
    for level in (-1, 9):
        with pytest.raises(ValueError, match="level"):
            topics.predict(texts, level=level)

    moved, names = mapped.merge_and_move()
    assert topics.rename("names.csv").names_of(topics.leaves_).tolist() == names
    assert (topics.labels_[moved], topics.cluster_names_[1]) == (2, "=both")
    for other in (pickle.loads(pickle.dumps(topics)), DocumentMap.load("map").rename("names.csv")):
        assert other.predict_names(texts).tolist() == names
    mapped.write()
    assert topics.rename("names.csv").leaves_.tolist() == mapped.leaves
