"""Updating a map, its changes and its trends."""

import json
import random
import re
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from sklearn.datasets import make_blobs

from lexatlas import DocumentMap, WithVectors

TOPICS = ["apple", "boat", "cloud", "drum", "eagle"]
FIRST = dict.fromkeys(TOPICS[:4], 150)


def documents(sizes, batch):
    """Each topic has words of its own, and so has each half of it. All share some others."""
    draw = random.Random(batch)
    rows = []
    for topic, size in sizes.items():
        for n in range(size):
            own = [f"{topic}{'xy'[n % 2]}{letter}k" for letter in "bcdfghjklmnpqrt"]
            shared = [f"any{a}{b}k" for a in "bcdfgh" for b in "bcdfgh"]
            whole = [f"{topic}{letter}k" for letter in ("", *"bcdfg")]
            words = [*draw.sample(whole, 4), *draw.sample(own, 3), *draw.sample(shared, 3)]
            rows.append({"id": f"{batch}-{topic}-{n}", "text": " ".join(words), "label": topic})
    return pd.DataFrame(rows)


def read_map(folder):
    return json.loads((folder / "map.json").read_text())


def clusters_by_topic(atlas):
    counts = Counter((each["id"].split("-")[1], each["cluster"]) for each in atlas["documents"])
    return dict(pair for pair, _ in reversed(counts.most_common()))


def page_data(path):
    return json.loads(re.search(r'application/json">(.*?)</script>', path.read_text(), re.S)[1])


def colours(path):
    return [[each["colour"] for each in level] for level in page_data(path)["summary"]["levels"]]


@pytest.fixture
def old(shell, tmp_path):
    """The documents of the map in old/."""
    table = documents(FIRST, "a")
    table.to_csv(tmp_path / "a.csv", index=False)
    shell("lexatlas cluster a.csv -o old --clusters 4")
    return table


def test_a_late_topic_is_new_on_every_level_and_the_rest_stay(old, shell, tmp_path):
    documents(FIRST | {"eagle": 200}, "b").to_csv(tmp_path / "b.csv", index=False)
    printed = shell("lexatlas update old b.csv a.csv -o new")
    before, after = read_map(tmp_path / "old"), read_map(tmp_path / "new")
    assert clusters_by_topic(after) == clusters_by_topic(before) | {"eagle": 4}
    assert [(c["status"], c["previous_size"], c["size"]) for c in after["clusters"]] == [
        *4 * [("kept", 150, 300)],
        ("new", 0, 200),
    ]
    assert "eagle" in after["clusters"][4]["label"]
    assert re.search(r"800 documents came and 0 left.*\n.*\nnew +4 +200 ", printed)
    for was, now in zip(before["levels"], after["levels"], strict=True):
        count = len(was["topics"])
        assert [(t["parent"], t["label"], t["size"]) for t in was["topics"]] == [
            (t["parent"], t["label"], t["previous_size"]) for t in now["topics"][:count]
        ]
        assert {t["status"] for t in now["topics"][count:]} == {"new"}
    for was, now in zip(
        *(colours(tmp_path / f"{m}/map.html") for m in ("old", "new")), strict=True
    ):
        assert now[: len(was)] == was

    owners = zip(before["units"], after["units"], strict=True)
    assert np.mean([a["cluster"] == b["cluster"] for a, b in owners if b["cluster"] != 4]) > 0.85
    assert after["quality"]["region_agreement"] == 1
    leaves = {each["id"]: each["leaf"] for each in after["documents"]}
    assert np.mean([leaves[each["id"]] == each["leaf"] for each in before["documents"]]) > 0.7

    placed = map(json.loads, shell("lexatlas place new b.csv a.csv").splitlines())
    for one, other in zip(placed, after["documents"], strict=True):
        assert (one["unit"], one["leaf"]) == (other["unit"], other["leaf"])


def test_the_same_documents_change_nothing_in_any_order_or_folder(old, shell, tmp_path):
    shell("cp -r old same; lexatlas update same a.csv -o same")
    for name in ("map.model", "documents.csv", "clusters.csv", "topics.csv", "map.svg"):
        assert (tmp_path / "same" / name).read_bytes() == (tmp_path / "old" / name).read_bytes()
    old[::-1].drop(columns="id").to_csv(tmp_path / "turned.csv", index=False)
    assert "0 documents came and 0 left" in shell("lexatlas update old turned.csv -o turned")
    units = [[d["unit"] for d in read_map(tmp_path / m)["documents"]] for m in ("old", "turned")]
    assert units[0] == units[1][::-1]
    shell("lexatlas cluster a.csv -o same; test ! -e same/changes.csv")


def test_changes_say_what_grew_shrank_and_is_gone(old, shell, tmp_path):
    arrivals = documents({"apple": 300, "boat": 15, "cloud": 155}, "b")
    pd.concat([old[old.label != "drum"], arrivals]).to_csv(tmp_path / "b.csv", index=False)
    shell("lexatlas update old b.csv -o new")
    ids = clusters_by_topic(read_map(tmp_path / "old"))
    changes = pd.read_csv(tmp_path / "new/changes.csv", index_col="cluster")
    columns = ["change", "status", "previous_size", "size", "came", "expected", "left"]
    assert changes.loc[ids["apple"], columns].tolist() == ["grew", "kept", 150, 450, 300, 157, 0]
    assert changes.loc[ids["boat"], columns].tolist() == ["shrank", "kept", 150, 165, 15, 157, 0]
    assert changes.loc[ids["drum"], columns].tolist() == ["gone", "gone", 150, 0, 0, 0, 150]
    assert changes.change[ids["cloud"]] == "steady"
    assert re.fullmatch(r"(b-apple-\d+(, )?){3}", changes.examples[ids["apple"]])
    after = read_map(tmp_path / "new")
    assert len(after["clusters"]) == 4
    assert ids["drum"] not in {unit["cluster"] for unit in after["units"]}

    # Its number is not given again.
    documents({"eagle": 200}, "c").to_csv(tmp_path / "c.csv", index=False)
    shell("lexatlas update new b.csv c.csv -o new")
    assert clusters_by_topic(read_map(tmp_path / "new"))["eagle"] == 4


@pytest.mark.parametrize("cluster", range(4))
def test_a_cluster_that_is_gone_makes_no_other_grow_now_or_later(cluster, old, shell, tmp_path):
    before = read_map(tmp_path / "old")
    stays = [each["cluster"] != cluster for each in before["documents"]]
    old[stays].to_csv(tmp_path / "b.csv", index=False)
    for gone in (["gone"], []):
        shell("lexatlas update old b.csv -o old")
        assert pd.read_csv(tmp_path / "old/changes.csv").change.tolist() == gone + 3 * ["steady"]
        labels = set(pd.read_csv(tmp_path / "old/clusters.csv").label)
        assert len(labels) == 3 + len(gone)
        assert labels <= {each["label"] for each in before["clusters"]}


def test_moves_are_no_change(old, shell, tmp_path):
    before = read_map(tmp_path / "old")
    others = [each["id"] for each in before["documents"] if each["cluster"] == 1]
    moves = {"cluster": 0, "label": before["clusters"][0]["label"], "name": ""}
    pd.DataFrame(moves | {"document": others[:120]}).to_csv(tmp_path / "n.csv", index=False)
    documents(FIRST, "b").to_csv(tmp_path / "b.csv", index=False)
    assert "No cluster changed" in shell("lexatlas update old a.csv b.csv -o new --names n.csv")


def test_the_same_rows_are_read_again(shell, tmp_path):
    documents(FIRST, "a").to_csv(tmp_path / "a.csv", index=False, header=False)
    options = "--no-header --text-field 2 --where 3=apple --where 3=boat --tables xlsx"
    shell(f"lexatlas cluster a.csv -o map {options}")
    told = shell("lexatlas update map a.csv -o map 2>&1")
    assert "0 documents came and 0 left" in told
    assert "its .xlsx tables will be left as they are" in told


def test_names_splits_and_moves_go_on_though_the_ids_change(shell, tmp_path):
    first = documents(FIRST, "a").drop(columns="id")
    first.to_csv(tmp_path / "a.csv", index=False)
    shell("lexatlas cluster a.csv -o map --clusters 4")
    names = pd.read_csv(tmp_path / "map/topics.csv", keep_default_na=False)
    names = names[names.level == 0].assign(document="")
    own = read_map(tmp_path / "map")["documents"][0]["cluster"]
    a, b, c = (id for id in range(4) if id != own)
    names.loc[names.cluster.isin([a, b]), "name"] = "both"
    names.loc[names.cluster == c, "split"] = "yes"
    moves = names[names.cluster == a].assign(document="1", name="")
    pd.concat([names, moves, moves.assign(document="2")]).to_csv(tmp_path / "n.csv", index=False)

    later = documents(dict.fromkeys(FIRST, 50), "b").drop(columns="id")
    pd.concat([later, first.drop(index=1)]).to_csv(tmp_path / "b.csv", index=False)
    assert "dropped the moves of 1 document" in shell(
        "lexatlas update map b.csv -o map --names n.csv 2>&1"
    )
    pd.concat([later[:7], later, first]).to_csv(tmp_path / "c.csv", index=False)
    shell("lexatlas update map c.csv -o map")
    after = read_map(tmp_path / "map")
    assert [after["clusters"][id]["label"] for id in (a, b)] == ["both", "both"]
    assert after["clusters"][c]["split"]
    assert [each["cluster"] for each in after["documents"][206:209]][1:] == [a, own]
    assert (pd.read_csv(tmp_path / "map/changes.csv").label == "both").sum() == 1


def test_the_maps_options_and_stop_words_go_on(shell, tmp_path):
    def write(name, table):
        table.assign(summary=table.text, text="other words", day="2024-05-06", desk="x").to_csv(
            tmp_path / name, index=False
        )

    write("a.csv", documents(FIRST, "a"))
    write("b.csv", documents({"eagle": 200}, "b"))
    options = "--text-field summary --time-field day --period month --keep-fields desk --no-text"
    shell(f"echo boatk > stop; lexatlas cluster a.csv -o map {options} --stop-words stop")
    shell("lexatlas update map a.csv b.csv -o map; test -s map/fields.csv")
    assert set(pd.read_csv(tmp_path / "map/timeline.csv").period) == {"2024-05"}
    assert not page_data(tmp_path / "map/map.html")["summary"]["hasText"]
    assert pd.read_csv(tmp_path / "map/changes.csv").for_example.isna().all()
    placed = shell("printf 'boatk\\neaglek\\n' | lexatlas place map -").splitlines()
    assert [json.loads(line)["cluster"] is None for line in placed] == [True, False]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("b.csv", 1, "takes the old documents and the new together"),
        ("c.csv", 1, "they are unlike its own"),
        ("a.csv --text-field label", 1, "--text-field"),
        ("a.csv --encoder other", 2, "was made without it"),
        ("a.csv --period month", 2, "--time-field"),
        ("a.npy", 1, "holds vectors"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_map(
    arguments, status, cause, old, shell, tmp_path
):
    documents(FIRST, "b").to_csv(tmp_path / "b.csv", index=False)
    documents({"eagle": 99}, "c").to_csv(tmp_path / "c.csv", index=False)
    np.save(tmp_path / "a.npy", np.eye(3))
    shell("cp -r old kept")
    assert cause in shell(f"lexatlas update old {arguments} -o old 2>&1", status)
    shell("diff -r old kept")


def test_a_full_disk_leaves_the_map(old, shell, tmp_path):
    documents(FIRST, "b").to_csv(tmp_path / "b.csv", index=False)
    shell("cp -r old kept")
    assert "old/" in shell("ulimit -f 100; lexatlas update old a.csv b.csv -o old 2>&1", 1)
    shell("diff -r old kept")


def test_a_map_of_the_first_release_is_updated_from_its_folder(shell, tmp_path):
    stored = ROOT / "tests/stored/v1-folder"
    shutil.copytree(stored, tmp_path / "old")
    documents(dict.fromkeys(FIRST, 40), "a").to_csv(tmp_path / "a.csv", index=False)
    documents({"apple": 9, "eagle": 60}, "b").to_csv(tmp_path / "b.csv", index=False)
    assert "69 documents came and 0 left" in shell("lexatlas update old a.csv b.csv -o new")
    before, after = read_map(stored), read_map(tmp_path / "new")
    assert clusters_by_topic(after) == clusters_by_topic(before) | {"eagle": 4}
    assert [(c["label"], c["previous_size"]) for c in after["clusters"][:4]] == [
        (c["label"], c["size"]) for c in before["clusters"]
    ]
    was = [each["colour"] for each in page_data(stored / "map.html")["summary"]["clusters"]]
    assert colours(tmp_path / "new/map.html")[0][:4] == was

    told = shell("mv old/map.model .; lexatlas update map.model a.csv b.csv -o bare 2>&1")
    assert "does not record its documents" in told
    assert clusters_by_topic(read_map(tmp_path / "bare")) == clusters_by_topic(after)


@pytest.mark.parametrize("kind", ["meaning", "points", "fields"])
def test_vectors_and_fields_find_a_late_topic_too(kind):
    width = 32 if kind == "meaning" else 4
    rows, blobs = make_blobs(1000, width, centers=5, cluster_std=0.5, random_state=1)
    order = np.argsort(blobs, kind="stable")
    rows, blobs = rows[order], blobs[order]
    texts = documents(dict.fromkeys(TOPICS, 200), "a").text.to_numpy()
    is_old = (blobs < 4) & (np.arange(1000) % 2 == 0)
    atlas, part = {
        "meaning": (DocumentMap(), lambda some: WithVectors(texts[some], rows[some])),
        "points": (DocumentMap(distance="euclidean"), lambda some: rows[some]),
        "fields": (
            DocumentMap(feature_fields=list("abcd")),
            lambda some: pd.DataFrame(rows[some], columns=list("abcd")),
        ),
    }[kind]
    whole = part(slice(None))
    before = atlas.set_params(n_clusters=4).fit(part(is_old)).labels_.copy()
    names = atlas.cluster_names_
    after = atlas.update(whole).labels_
    assert (after[is_old] == before).all()
    assert ((after == 4) == (blobs == 4)).mean() > 0.99
    assert atlas.cluster_names_[:4] == names
    assert (atlas.predict(whole) == after).all()
    assert atlas.changes_.loc[0, ["cluster", "change"]].tolist() == [4, "new"]


def dated(last_month):
    """Eleven even months, and a twelfth that ends early. `boat` has a burst in March."""
    months = [dict.fromkeys(FIRST, 30) for _ in range(11)] + [last_month]
    months[2]["boat"] = 150
    parts = [documents(sizes, month) for month, sizes in enumerate(months, 1)]
    for month, part in enumerate(parts, 1):
        part["day"] = [
            f"2024-{month:02}-{1 + n % (28 if month < 12 else 9):02}" for n in part.index
        ]
    return pd.concat(parts, ignore_index=True)


def test_trends_rank_growth_and_bursts_by_share(shell, tmp_path):
    table = dated({"apple": 5, "boat": 5, "cloud": 45, "drum": 5})
    table.to_csv(tmp_path / "in.csv", index=False)
    printed = shell("lexatlas cluster in.csv -o map --clusters 4 --time-field day --period month")
    ids = clusters_by_topic(read_map(tmp_path / "map"))
    assert re.search(rf"\nrising +{ids['cloud']} +since 2024-12 +45 +75.0% +22.9%", printed)
    assert re.search(rf"\nburst +{ids['boat']} +in 2024-03 +150 +62.5%", printed)
    trends = pd.read_csv(tmp_path / "map/trends.csv")
    assert trends.cluster[0] == ids["cloud"]
    assert trends.cluster[trends.burst_rank == 1].item() == ids["boat"]
    timeline = pd.read_csv(tmp_path / "map/timeline.csv")
    assert set(timeline.period[timeline.incomplete == "yes"]) == {"2024-12"}
    assert np.allclose(timeline.groupby("period").share.sum(), 1, atol=1e-5)

    atlas = DocumentMap(n_clusters=4, period="month").fit(
        table.text, times=pd.to_datetime(table.day)
    )
    for frame, file, flag in (
        (atlas.trends_, trends, "burst"),
        (atlas.timeline_, timeline, "incomplete"),
    ):
        expected = file.assign(**{flag: file[flag] == "yes"}).fillna("")
        pd.testing.assert_frame_equal(frame, expected, check_dtype=False, atol=1e-5)
    assert not hasattr(atlas, "changes_")
    assert set(
        atlas.set_params(period="quarter").update(table.text, times=table.day).timeline_.period
    ) == {f"2024-Q{quarter}" for quarter in range(1, 5)}


def test_neither_an_unfinished_period_nor_chance_is_a_trend():
    table = dated(dict.fromkeys(FIRST, 3))
    table = table[~table.day.str.startswith("2024-03")]
    atlas = DocumentMap(n_clusters=4).fit(table.text)
    draw = np.random.default_rng(1)
    for days in [table.day, *(draw.permutation(table.day) for _ in range(10))]:
        trends = atlas.update(table.text, times=days).trends_
        assert not trends.burst.any()
        assert (trends.trend == "").all()
    with pytest.raises(ValueError, match="times for 2 documents"):
        atlas.update(table.text, times=table.day[:2])


def test_place_shows_new_documents_on_the_whole_old_map(old, shell, tmp_path):
    documents({"boat": 5}, "b").to_csv(tmp_path / "b.csv", index=False)
    label = read_map(tmp_path / "old")["clusters"][0]["label"]
    shell(f"printf 'cluster,label,name\\n0,\"{label}\",Mine\\n' > names.csv")
    shell("lexatlas place old b.csv -o new.html --names names.csv")
    was, now = (page_data(tmp_path / page) for page in ("old/map.html", "new.html"))
    assert [unit[0] for unit in now["summary"]["units"]] == [u[0] for u in was["summary"]["units"]]
    assert colours(tmp_path / "new.html") == colours(tmp_path / "old/map.html")
    assert now["summary"]["levels"][0][0]["label"] == "Mine"
    placed = map(json.loads, shell("lexatlas place old b.csv").splitlines())
    assert [each[:3] for each in now["documents"]] == [
        [p["id"], p["unit"], p["leaf"]] for p in placed
    ]
