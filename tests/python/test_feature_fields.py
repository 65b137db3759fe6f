"""A table's numbers and categories as features."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from lexatlas import DocumentMap, TextClassifier

FIELDS = "--feature-fields amount,plan"


def column(printed, name):
    return [json.loads(line)[name] for line in printed.splitlines()]


@pytest.fixture
def orders(tickets, tmp_path):
    """Their label needs the text, the amount and the plan. The even rows are in train.csv."""
    texts, subjects = tickets
    draw = np.random.default_rng(1)
    frame = pd.DataFrame({"text": texts * 4, "subject": subjects * 4})
    frame["amount"] = draw.choice([2000, 90000], len(frame)) + draw.integers(0, 999, len(frame))
    frame["plan"] = draw.choice(["free", "pro"], len(frame))
    votes = (frame.subject == "billing") * 1 + (frame.amount > 50000) + (frame.plan == "pro")
    frame["label"] = np.where(votes >= 2, "urgent", "routine")
    frame[::2].to_csv(tmp_path / "train.csv", index=False)
    frame[1::2].to_csv(tmp_path / "test.csv", index=False)
    return frame


@pytest.fixture
def leaves(tmp_path):
    """Sorted by label, with pandas' index, and with measurements on very different scales."""
    draw = np.random.default_rng(1)
    frame = pd.DataFrame({"label": np.repeat(["ash", "elm", "oak"], 30)})
    frame["length"] = draw.normal((frame.label == "ash") * 0.01, 0.001)
    frame["mass"] = draw.normal((frame.label == "elm") * 9000, 900).round()
    frame["soil"] = np.where(frame.label == "oak", "Clay", "sand")
    frame.to_csv(tmp_path / "leaves.csv")
    return frame


def test_fields_count_beside_the_text_in_any_format(orders, shell, tmp_path):
    shell(f"lexatlas train train.csv {FIELDS} -o model")
    printed = shell("lexatlas predict model test.csv")
    assert np.mean(column(printed, "label") == orders.label[1::2]) > 0.98
    test = orders[1::2][["plan", "text", "amount"]]
    test.to_json(tmp_path / "test.jsonl", orient="records", lines=True)
    german = test.assign(amount=[f"{amount:,}".replace(",", ".") for amount in test.amount])
    german.to_csv(tmp_path / "german.csv", sep=";", index=False)
    assert shell("lexatlas predict model test.jsonl") == printed
    assert shell("lexatlas predict model german.csv") == printed
    assert "give --decimal point" in shell("lexatlas predict model german.csv 2>&1")
    assert "warning" not in shell("lexatlas predict model german.csv --decimal comma 2>&1")

    kept = shell("lexatlas predict model test.csv --where plan=pro --keep-fields plan --sample 9")
    assert column(kept, "fields") == [{"plan": "pro"}] * 9
    every = column(printed, "score")
    assert column(kept, "score") == [every[int(number) - 1] for number in column(kept, "id")]
    assert '"word":"plan=pro"' in shell("lexatlas predict model test.csv --explain")
    assert json.loads(shell("lexatlas evaluate model test.csv --json"))["accuracy"] > 0.98


def test_they_go_with_meaning_weights_and_unlabelled_rows(orders, shell, tmp_path):
    np.save(tmp_path / "own.npy", np.random.default_rng(1).random((len(orders) // 2, 20)))
    orders[::2].assign(weight=np.arange(len(orders) // 2) % 5).to_csv(tmp_path / "weighed.csv")
    for training, testing in [
        ("train.csv --vectors own.npy", "--vectors own.npy"),
        ("weighed.csv --weight-field weight", ""),
        ("train.csv --unlabelled test.csv", ""),
        ("train.csv --solver smo", ""),
    ]:
        shell(f"lexatlas train {training} {FIELDS} -o model")
        found = column(shell(f"lexatlas predict model test.csv {testing}"), "label")
        assert np.mean(found == orders.label[1::2]) > 0.9, training


def test_a_table_of_numbers_trains_with_no_option(leaves, shell, tmp_path):
    assert "counts the rows" in shell("lexatlas train leaves.csv -o model 2>&1")
    shell("cat leaves.csv | lexatlas train - -o piped; cmp piped model")
    described = json.loads(shell("lexatlas inspect model --json"))
    assert described["feature_fields"] == ["length", "mass", "soil"]
    (tmp_path / "new.csv").write_text(
        "soil,MASS,length\n clay ,0,0\nsand,9000,\nnever seen,0,0.01\nsand,heavy,0.01\n"
    )
    assert column(shell("lexatlas predict model new.csv"), "label") == ["oak", "elm", "ash", "ash"]
    assert '"heavy" in "mass" of document "4"' in shell("lexatlas predict model new.csv 2>&1")


def test_kinds_are_found_or_given_and_a_gap_may_tell(shell, tmp_path):
    rows = [
        f"0{d % 3}1,{d % 3},{'3+' if d % 4 == 3 else d % 4},{d * d if d % 2 else 'n/a'},{d % 2}"
        for d in range(60)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["zip,shop,children,income,label", *rows]))
    printed = shell("lexatlas train t.csv --feature-fields zip,shop:category,children,4 -o model")
    assert (
        '"zip" (3 categories), "shop" (3 categories), "children" (4 categories), "income" (number)'
        in printed
    )
    shell("lexatlas train t.csv --feature-fields income --solver linear -o model")
    assert column(shell("lexatlas predict model t.csv"), "label") == ["0", "1"] * 30


def test_mistakes_are_named(orders, shell, tmp_path):
    orders.rename(columns={"text": "prose"}).to_csv(tmp_path / "unnamed.csv")
    orders.drop(columns="plan").to_csv(tmp_path / "lacking.csv")
    (tmp_path / "lines.txt").write_text("a text\n")
    shell(f"lexatlas train train.csv {FIELDS} -o model")
    for command, status, cause in [
        ("train unnamed.csv -o x", 1, "--text-field or --feature-fields"),
        ("train train.csv --feature-fields amuont -o x", 1, 'no field "amuont"'),
        ("train train.csv --feature-fields plan,label -o x", 2, "holds the labels"),
        ("predict model lacking.csv", 1, 'no field "plan"'),
        ("predict model lines.txt", 1, "has no fields"),
        (f"cluster train.csv {FIELDS} --meaning -o x", 2, "either meaning or feature fields"),
    ]:
        assert cause in shell(f"lexatlas {command} 2>&1", status=status)


def test_a_table_is_mapped_in_its_own_units_and_names(leaves, shell, tmp_path):
    shell("lexatlas cluster leaves.csv --clusters 3 -o map")
    documents = pd.read_csv(tmp_path / "map/documents.csv")
    assert adjusted_rand_score(leaves.label, documents.cluster) == 1
    assert column(shell("lexatlas place map leaves.csv"), "unit") == list(documents.unit)
    for row, trait in ((0, "high length"), (30, "high mass"), (60, "soil=clay")):
        assert trait in documents.cluster_label[row]
    masses = np.load(tmp_path / "map/codebook.npy")[:, :, 1]
    assert 7000 < masses.max() < 12000


def test_spreadsheets_of_a_table_with_no_text_have_its_columns(leaves, shell, tmp_path):
    shell("lexatlas train leaves.csv -o model; lexatlas predict model leaves.csv -o answers.xlsx")
    shell("lexatlas cluster leaves.csv --feature-fields mass,soil:category -o map --tables xlsx")
    for name in ("answers.xlsx", "map/documents.xlsx"):
        assert list(pd.read_excel(tmp_path / name).mass) == list(leaves.mass)


def test_a_map_follows_both_the_text_and_the_fields(orders, shell, tmp_path):
    shell("lexatlas cluster train.csv --feature-fields plan --clusters 6 -o map")
    documents = pd.read_csv(tmp_path / "map/documents.csv")
    assert adjusted_rand_score((orders.subject + orders.plan)[::2], documents.cluster) > 0.9
    assert column(shell("lexatlas place map train.csv"), "unit") == list(documents.unit)


def test_estimators_take_data_frames(orders, leaves, shell, tmp_path):
    train, test = orders[::2], orders[1::2]
    model = TextClassifier(feature_fields=["amount", "plan:category"]).fit(train, train.label)
    found = list(pickle.loads(pickle.dumps(model)).predict(test))
    assert np.mean(found == test.label) > 0.98
    model.save(tmp_path / "model")
    assert column(shell("lexatlas predict model test.csv"), "label") == found
    assert list(TextClassifier.load(tmp_path / "model").predict(test.to_dict("list"))) == found
    with pytest.raises(ValueError, match="amount"):
        model.predict(list(test.text))
    few = TextClassifier(feature_fields=["amount", "plan"]).fit(train, train.label, unlabelled=test)
    assert few.score(test, test.label) > 0.9

    measured = leaves.drop(columns="label")
    som = DocumentMap(n_clusters=3, feature_fields=list(measured)).fit(measured)
    assert adjusted_rand_score(leaves.label, som.labels_) == 1
    assert list(som.predict(measured)) == list(som.labels_)
