"""Word vectors, their projection, and the autoencoder."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK, WORDS, foreign, reviews, translated, twin_vectors, write_vectors

import mda_pipeline
import sentishift
from sentishift import SentishiftError
from sentishift.config.encoders import Autoencoder, Projection, Vectors
from sentishift.config.runs import RunConfig
from sentishift.encoders.words import autoencoder, projection
from sentishift.encoders.words.monolingual import read_vectors, train_vectors
from sentishift.encoders.words.splitting import words_of
from sentishift.encoders.words.vectors import WordVectors


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I DON\N{RIGHT SINGLE QUOTATION MARK}T like it!", "i do n't like it !"),
        ("i do n't like it !", "i do n't like it !"),
        ("Gro\N{COMBINING DIAERESIS}ße 42, l'été", "größe 42 l été"),
        ("この映画は面白いDVDです。", "この 映画 は 面白い dvd です"),
    ],
)
def test_words(text, words):
    assert words_of(text) == words.split()


def test_a_very_long_japanese_review_loses_no_character():
    assert "".join(words_of("映画" * 20_000)) == "映画" * 20_000


def test_a_servers_threads_can_split_japanese_at_once():
    texts = ["この映画は面白い" * 100] * 40
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(words_of, texts)) == [words_of(texts[0])] * 40


@pytest.mark.parametrize("name", ["a.vec", "a.vec.gz", "a.bin"])
def test_vector_files_are_read_in_lower_case_up_to_the_limit(tmp_path, name):
    stored = KeyedVectors(2)
    stored.add_vectors(["The", "año", "the", "late"], np.arange(8.0).reshape(4, 2))
    stored.save_word2vec_format(str(tmp_path / name), binary=name.endswith("bin"))
    found = read_vectors(tmp_path / name, max_words=3)
    assert (found.words, found.matrix.tolist()) == (["the", "año"], [[0, 1], [2, 3]])


@pytest.mark.parametrize(
    "content", ["", "word 1 2\n", "2 2\na 1 2\n", "1 2\na 1 nan\n", "1 2\na 1 2 3\n"]
)
def test_a_broken_vector_file_is_named(tmp_path, content):
    (tmp_path / "a.vec").write_text(content)
    with pytest.raises(SentishiftError, match=r"a\.vec: cannot be read as word vectors"):
        read_vectors(tmp_path / "a.vec", 10)


@given(
    st.sampled_from(["a.vec", "a.bin"]),
    st.integers(0, 30),
    st.integers(0, 8),
    st.binary(max_size=8) | st.from_regex(rb"[0-9 e-]{1,8}", fullmatch=True),
)
def test_a_damaged_vector_file_gives_vectors_or_our_own_error(
    tmp_path_factory, name, at, lost, inserted
):
    whole = b"2 2\nlid 0.5 1.0\npan 1.0 2.0\n"
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(whole[:at] + inserted + whole[at + lost :])
    try:
        found = read_vectors(path, 10)
    except SentishiftError as error:
        assert name in error.message
    else:
        assert len(found.words) == len(found.matrix) > 0


def test_trained_vectors_follow_the_seed_and_keep_no_word_of_a_single_review():
    texts = [*reviews("books")["text"], "secret secret"]
    first, again, other = (train_vectors("en", texts, Vectors(width=8), seed) for seed in (0, 0, 1))
    assert np.array_equal(first.matrix, again.matrix)
    assert not np.array_equal(first.matrix, other.matrix)
    assert "novel" in first.words
    assert "secret" not in first.words


@pytest.mark.parametrize("start", ["identical", "numerals", "dictionary", "nothing"])
def test_self_learning_finds_a_known_rotation_though_a_third_of_its_first_pairs_are_wrong(start):
    pivot, ours = twin_vectors(300)
    words = [f"w{number}" for number in range(300)]
    theirs, order = list(map(foreign, words)), np.random.default_rng(1).permutation(300)
    partners = [*range(20), *range(100, 110)]
    if start in ("identical", "numerals"):
        for row, partner in enumerate(partners):
            theirs[row] = words[partner] = str(row) if start == "numerals" else f"alike{row}"
    dictionary = [(theirs[row], words[partner]) for row, partner in enumerate(partners)]
    pivot = projection.normalised(WordVectors(words, pivot))
    ours = projection.normalised(WordVectors([theirs[row] for row in order], ours[order]))

    def precision(**settings):
        moved = projection.project(ours, pivot, Projection(start=start, **settings), dictionary, 0)
        return ((moved.matrix @ pivot.matrix.T).argmax(axis=1) == order).mean()

    assert precision() > 0.99
    assert start == "nothing" or precision(self_learning=False) < 0.95


def test_a_start_that_pairs_nothing_is_refused():
    vectors = WordVectors(["a", "b"], np.eye(2, dtype=np.float32))
    with pytest.raises(SentishiftError, match="'numerals', but that pairs no word"):
        projection.project(vectors, vectors, Projection(start="numerals"), [], 0)


def test_the_reconstruction_loss_is_the_mean_negative_log_likelihood():
    writer = autoencoder.Writer(torch.randn(4, 3))
    for parameter in writer.softmax.parameters():
        torch.nn.init.zeros_(parameter)
    loss = writer(torch.randn(2, autoencoder.LATENT_WIDTH), torch.tensor([[0, 1, 3], [2, 2, 0]]))
    assert loss.item() == pytest.approx(math.log(4))


def test_half_of_the_decoders_inputs_are_its_own_words():
    torch.manual_seed(0)
    writer, words = autoencoder.Writer(torch.randn(3000, 3)), torch.randint(2000, 2999, (100, 11))
    state = (torch.zeros(1, 100, autoencoder.WIDTH),) * 2
    inputs = writer.sampled_inputs(state, words)
    assert (inputs[:, 1:] == words[:, :-1]).float().mean().item() == pytest.approx(0.5, abs=0.05)
    assert (inputs[:, 0] == 2999).all()


def test_the_autoencoder_learns_to_reconstruct_through_its_latent():
    torch.manual_seed(0)
    reader = autoencoder.Reader(np.eye(9, dtype=np.float32), long_memory=True)
    # Only the latent can tell the decoder which word comes first.
    tokens = [np.array([word], dtype=np.int32) for word in range(8)]
    curve = autoencoder.pretrain(
        reader, tokens, Autoencoder(steps=60, learning_rate=0.003, decoder_speed=1).model_dump()
    )
    assert curve["reconstruction"][-1][1] < math.log(8) / 4


@pytest.fixture
def bilingual(files, tmp_path):
    words = [*WORDS, *(f"w{number}" for number in range(400))]
    ours, theirs = twin_vectors(len(words), width=24)
    target = tmp_path / "pfannen.csv"
    translated(reviews("pans", seed=tmp_path.name)).to_csv(target, index=False)
    (tmp_path / "pairs.txt").write_text(
        "".join(f"{foreign(word)} {word}\n" for word in words[12:60]), encoding="utf-8"
    )
    vectors = {
        "en": write_vectors(tmp_path / "en.vec", words, ours),
        "xx": write_vectors(tmp_path / "xx.vec", list(map(foreign, words)), theirs),
    }
    encoder = {
        "vectors": {"languages": {"pfannen": "xx"}, "files": vectors},
        "projection": {"start": "dictionary", "dictionaries": {"xx": tmp_path / "pairs.txt"}},
        "autoencoder": {"steps": 3},
    }
    return [files["books"], files["films"]], target, encoder


@pytest.mark.parametrize("name", ["word-vectors", "bilstm"])
def test_the_pipeline_carries_sentiment_to_a_language_whose_opinion_words_it_was_not_given(
    bilingual, tmp_path, name
):
    sources, target, encoder = bilingual
    shared = {"encoder": encoder | {"name": name}, "method": QUICK}
    config = RunConfig(name=tmp_path.name, sources=sources, targets=target, **shared)
    summary = mda_pipeline(config).steps["publish"].output.load()["pfannen"]
    assert summary["scores"]["whole"]["accuracy"] > 0.9
    texts = [*translated(reviews("tents"))["text"], "great novel", "no known word", ""]
    published, fitted = (
        sentishift.load(summary["model_uri"]),
        sentishift.fit(sources, target, **shared),
    )
    np.testing.assert_array_equal(published.predict_proba(texts), fitted.predict_proba(texts))

    with (tmp_path / "pairs.txt").open("a", encoding="utf-8") as file:
        file.write("unknown words\n")
    statuses = {name: step.status for name, step in mda_pipeline(config).steps.items()}
    assert (statuses["project_0"], statuses["train_0"]) == ("completed", "cached")


def test_a_misspelt_domain_does_not_become_english(bilingual):
    sources, target, encoder = bilingual
    encoder["vectors"]["languages"] = {"pfanen": "xx"}
    with pytest.raises(SentishiftError, match=r"'pfanen', which is no domain.*pfannen"):
        sentishift.fit(sources, target, encoder=encoder | {"name": "word-vectors"})


def test_vectors_are_distilled_from_source_and_target_text_and_never_from_labels(tiny_bert):
    encoder = {"name": "bilstm", "vectors": {"distil_from": tiny_bert}, "autoencoder": {"steps": 2}}
    target = reviews("pans")
    model, blind = (
        sentishift.fit(reviews("books"), rows, encoder=encoder, method=QUICK)
        for rows in (target, target[["text"]])
    )
    assert model.checkpoint.digest == blind.checkpoint.digest
    assert [len(ids) for ids in model.encoder.tokenise(["novel", "lid", "canvas"])] == [1, 1, 0]
    assert (model.predict(target) == target["label"]).mean() > 0.9
