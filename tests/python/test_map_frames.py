"""A map's data frames and edited names. Its files are the oracle."""

import json
import pickle

import pandas as pd
import pytest

from lexatlas import DocumentMap


@pytest.fixture
def topics(tickets):
    days = pd.date_range("2024-01-01", periods=120)
    return DocumentMap(n_clusters=3).fit(tickets[0], times=days)


def test_frames_hold_what_the_files_do(topics, tickets, tmp_path):
    topics.write(tmp_path)
    wanted = pd.read_csv(tmp_path / "topics.csv", dtype={"examples": str}).set_index(
        ["level", "cluster"]
    )
    tree = topics.topics_.set_index(["level", "topic"])
    assert sorted(tree.index) == sorted(wanted.index)
    terms = topics.terms_.groupby(["level", "topic"]).term.agg(", ".join)
    examples = topics.examples_.groupby(["level", "topic"]).id.agg(", ".join)
    for place, row in wanted.iterrows():
        assert (tree.label[place], tree["size"][place]) == (row.label, row["size"])
        assert (terms[place], examples[place]) == (row.terms, row.examples)
        assert pd.isna(row.parent) or tree.parent[place] == row.parent
    assert topics.examples_.text.tolist() == [tickets[0][d] for d in topics.examples_.document]
    documents = pd.read_csv(tmp_path / "documents.csv")
    assert topics.documents_.name.tolist() == documents.cluster_label.tolist()
    assert not hasattr(DocumentMap.load(tmp_path), "examples_")


def test_a_pickle_keeps_the_frames(topics):
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(topics))))
    for each in (topics, copy):
        each.cluster_names_[1] = "money"
    for name in ("topics_", "terms_", "examples_", "documents_", "trends_", "timeline_"):
        pd.testing.assert_frame_equal(getattr(copy, name), getattr(topics, name))


def test_edited_names_are_saved_written_and_updated(topics, tickets, shell, tmp_path):
    text = tickets[0][list(topics.labels_).index(1)]
    labels = list(topics.cluster_names_)
    topics.cluster_names_[1] = "=money <b>"
    topics.save(tmp_path / "alone.model")
    wanted = [labels[0], "=money <b>", labels[2]]
    assert DocumentMap.load(tmp_path / "alone.model").cluster_names_ == wanted
    assert json.loads(shell(f"echo {text} | lexatlas place alone.model -"))["name"] == wanted[1]
    assert pickle.loads(pickle.dumps(topics)).predict_names([text]) == wanted[1]

    topics.cluster_names_ = ["one", "two", "one"]
    topics.write(tmp_path / "map")
    assert pd.read_csv(tmp_path / "map/clusters.csv").label.tolist() == ["one", "two"]
    loaded = DocumentMap.load(tmp_path / "map")
    loaded.cluster_names_[2] = ""
    assert loaded.update(tickets[0]).cluster_names_ == ["one", "two", labels[2]]


def test_an_edited_name_keeps_the_moves_of_a_names_file(topics, tmp_path):
    other = (topics.labels_[0] + 1) % 3
    move = {"cluster": other, "label": topics.cluster_names_[other], "name": "", "document": "1"}
    pd.DataFrame([move]).to_csv(tmp_path / "names.csv")
    topics.rename(tmp_path / "names.csv").cluster_names_[other] = "moved"
    topics.write(tmp_path / "map")
    assert pd.read_csv(tmp_path / "map/documents.csv").cluster_label[0] == "moved"


@pytest.mark.parametrize("names", [["a", "b"], ["a", None, "c"], "abc", {0: "a"}])
def test_unfit_names_are_refused_and_nothing_is_written(names, topics, tmp_path):
    topics.cluster_names_ = names
    with pytest.raises(ValueError, match="for each"):
        topics.save(tmp_path / "model")
    assert not (tmp_path / "model").exists()
