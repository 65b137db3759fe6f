"""With real encoders, which are downloaded by name."""

import json
import lzma
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from tokenizers import Tokenizer

import lexatlas
from lexatlas import DocumentMap, Encoder, LinearSVC, TextClassifier, WithVectors

ROOT = Path(__file__).resolve().parents[2]
CORPORA = Path(os.environ.get("LEXATLAS_CORPORA", ROOT / "../shared/corpora"))
REFERENCE = np.load(Path(__file__).with_name("reference_vectors.npz"))
ENCODERS = [name for name in REFERENCE.files if name != "texts"]
AWKWARD = [
    "Ünïcödé café ﬁnal \uff26\uff35\uff2c\uff2c İstanbul ß",
    "词汇阅读是关键 08年 한국어 ไทย مرحبا",
    "tabs\tand\u00a0spaces\u200b \x07bell e\u0301 👩‍👩‍👧 ",
    "[CLS] <s> <mask> [MASK]x </s>",
    "x" * 150,
    "",
]
TICKETS = {
    "billing": [
        "I was charged twice this month",
        "Please refund my last payment",
        "The invoice shows a wrong amount",
        "Why did my subscription fee go up?",
    ],
    "login": [
        "I forgot my password",
        "My account is locked and I cannot sign in",
        "The verification code never works",
        "How do I change my username?",
    ],
    "shipping": [
        "My parcel has not arrived",
        "The courier left the box at a wrong address",
        "Where is the tracking number for this delivery?",
        "The package came late and crushed",
    ],
}
TEXTS = [text for texts in TICKETS.values() for text in texts]
LABELS = [label for label, texts in TICKETS.items() for _ in texts]
# None has a word of the tickets.
NEW = ["Double debit on our credit card", "Credentials rejected", "Shipment lost by FedEx"]


def write_texts(path, texts):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


def assert_same_ids(name, texts, tmp_path, shell):
    write_texts(tmp_path / "in.jsonl", texts)
    lines = shell(f"lexatlas tokenize in.jsonl --encoder {name}").splitlines()
    theirs = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    theirs.no_padding()
    theirs.no_truncation()
    for text, line, encoded in zip(texts, lines, theirs.encode_batch(texts), strict=True):
        assert json.loads(line)["token_ids"] == encoded.ids, text


@pytest.mark.parametrize("name", ENCODERS)
def test_token_ids_are_those_of_tokenizers(name, tmp_path, shell):
    assert_same_ids(name, AWKWARD + TEXTS, tmp_path, shell)


@pytest.mark.skipif(not CORPORA.is_dir(), reason="the reference corpora are missing")
@pytest.mark.parametrize("name", ENCODERS)
def test_token_ids_on_a_sample_of_the_corpora(name, tmp_path, shell):
    texts = []
    for path in CORPORA.glob("*/test.jsonl.xz"):
        lines = lzma.decompress(path.read_bytes()).splitlines()
        texts += [json.loads(line)["text"] for line in lines[::20]]
    assert_same_ids(name, texts, tmp_path, shell)


@pytest.mark.parametrize("name", ENCODERS)
def test_vectors_are_those_of_sentence_transformers(name):
    ours = Encoder(encoder=name).transform(REFERENCE["texts"].tolist())
    assert np.linalg.norm(ours, axis=1) == pytest.approx(1, abs=1e-3)
    assert (ours * REFERENCE[name]).sum(axis=1).min() > 0.99


def test_the_language_chooses_the_encoder():
    assert Encoder().fit(TEXTS).encoder_.endswith("/all-MiniLM-L6-v2")
    assert "multilingual" in Encoder().fit(["我的包裹还没有到", "忘记密码"]).encoder_


def test_an_encoder_serves_in_a_pipeline_and_survives_a_pickle():
    pipeline = clone(make_pipeline(Encoder(), LinearSVC())).fit(TEXTS, LABELS)
    assert pickle.loads(pickle.dumps(pipeline)).predict(NEW).tolist() == list(TICKETS)
    assert len(pipeline[0].get_feature_names_out()) == 384
    frame = Encoder().set_output(transform="pandas").transform(NEW)
    assert frame.shape == (len(NEW), 384)
    assert frame.columns[0] == "encoder0"


def test_a_classifier_knows_other_words_for_the_same_thing(tmp_path, shell):
    model = TextClassifier(meaning=True).fit(TEXTS, LABELS)
    assert model.predict(NEW).tolist() == list(TICKETS)
    assert model.description_["training"]["held_out"] is None
    why = model.explain(["I was billed twice"])[0]
    assert why["examples"][0]["text"] == TEXTS[0]
    assert "twice" in [word["word"] for word in why["words"]]

    model.save(tmp_path / "model")
    write_texts(tmp_path / "new.jsonl", NEW)
    answers = shell("HF_HUB_OFFLINE=1 lexatlas predict model new.jsonl").splitlines()
    assert [json.loads(line)["label"] for line in answers] == list(TICKETS)
    assert pickle.loads(pickle.dumps(model)).predict(NEW).tolist() == list(TICKETS)


def test_names_or_a_label_each_are_enough():
    assert TextClassifier(classes=list(TICKETS)).fit(TEXTS).predict(NEW).tolist() == list(TICKETS)
    described = {7: "payments and invoices", 8: "signing in, passwords", 9: "parcel delivery"}
    assert TextClassifier(classes=described).fit(TEXTS).predict(NEW).tolist() == [7, 8, 9]
    few = TextClassifier(meaning=True).fit(TEXTS[::4], LABELS[::4], unlabelled=TEXTS)
    assert few.predict(NEW).tolist() == list(TICKETS)
    assert few.description_["training"]["unlabelled"] == len(TEXTS)


def test_maps_and_searches_take_meaning():
    topics = DocumentMap(n_clusters=3, meaning=True).fit(TEXTS)
    assert adjusted_rand_score(LABELS, topics.labels_) > 0.7
    assert topics.predict(TEXTS).tolist() == topics.labels_.tolist()
    assert LABELS[lexatlas.similar(TEXTS, NEW[0], meaning=True)[0][0]] == "billing"
    nearest = lexatlas.neighbours(TEXTS, top=1, meaning=True).indices
    assert np.mean(np.array(LABELS)[nearest] == LABELS) > 0.7
    copies = [*TEXTS, "I have forgotten my password"]
    assert lexatlas.duplicates(copies) == []
    assert lexatlas.duplicates(copies, meaning=True) == [[4, 12]]


def test_own_vectors_go_wherever_texts_do():
    known, new = (WithVectors(texts, Encoder().transform(texts)) for texts in (TEXTS, NEW))
    model = TextClassifier().fit(known, LABELS)
    assert model.predict(new).tolist() == list(TICKETS)
    with pytest.raises(ValueError, match="vectors"):
        model.predict(NEW)
    assert len(set(DocumentMap(n_clusters=3).fit(known).predict(new))) == 3


def test_an_altered_download_is_never_used(tmp_path, shell):
    name = Encoder().fit(TEXTS).encoder_
    stored = Path(hf_hub_download(name, "model.safetensors")).parents[2]
    copy = Path(shutil.copytree(stored, tmp_path / "hub" / stored.name, symlinks=True))
    with open(next(copy.glob("snapshots/*/model.safetensors")), "r+b") as weights:
        weights.seek(-100, os.SEEK_END)
        weights.write(b"altered")
    write_texts(tmp_path / "in.jsonl", NEW)
    said = shell("HF_HUB_CACHE=hub HF_HUB_OFFLINE=1 lexatlas embed in.jsonl -o out 2>&1", status=1)
    assert "delete" in said
    assert not (tmp_path / "out").exists()
