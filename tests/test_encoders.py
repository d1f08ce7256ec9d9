import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from support import reviews

from sentishift import SentishiftError, hardware
from sentishift.config.encoders import EncoderChoice
from sentishift.data import records
from sentishift.data.sampling import rows_within_budget
from sentishift.encoders import open_encoder
from sentishift.encoders.base import Pretrained
from sentishift.encoders.sequences import packed_batches, shorten
from sentishift.encoders.tfidf import terms_of
from sentishift.encoders.transformer.products import Int8Product
from sentishift.stages.featurise import featurise
from sentishift.stages.locate import locate_encoder

TEXTS = [*reviews("books", 40)["text"], "novel great", "novel great", "?"]


def frozen(**settings):
    choice = EncoderChoice(**settings)
    sources = records.Sources(TEXTS, np.zeros(len(TEXTS), dtype=int), ["a"] * len(TEXTS), ["x"])
    tokenizer, tokens = featurise(sources, choice, Pretrained(locate_encoder(choice)))
    return open_encoder(open_encoder(tokenizer).pretrain(tokens, sources, None, 0)[0])


def plain_transformers(name, texts, pooling="mean", layers=None):
    inputs = transformers.AutoTokenizer.from_pretrained(name)(
        texts, padding=True, return_tensors="pt", return_token_type_ids=False
    )
    model = transformers.AutoModel.from_pretrained(name).requires_grad_(False)
    outputs = model(**inputs, output_hidden_states=True)
    final_norm = getattr(model, "final_norm", torch.nn.Identity())
    states = final_norm(outputs.hidden_states[layers]) if layers else outputs.last_hidden_state
    pooled = (
        states[:, 0] if pooling == "cls" else (states * inputs.attention_mask[..., None]).sum(1)
    )
    return torch.nn.functional.normalize(pooled).numpy()


def untrained(kind, tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / kind)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=64, pad_token_id=0, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("pooling", ["mean", "cls"])
@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "mpnet", "modernbert"])
def test_the_fast_path_equals_plain_transformers(tiny_bert, tmp_path, kind, pooling):
    folder = untrained(kind, tiny_bert, tmp_path)
    found = frozen(name=folder, precision="fp32", pooling=pooling).encode_texts(TEXTS)
    np.testing.assert_allclose(found, plain_transformers(folder, TEXTS, pooling), atol=1e-5)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "modernbert"])
def test_an_encoder_cut_to_its_lower_layers_gives_their_states(tiny_bert, tmp_path, kind):
    folder = untrained(kind, tiny_bert, tmp_path)
    cut = frozen(name=folder, precision="fp32", layers=1).encode_texts(TEXTS)
    np.testing.assert_allclose(cut, plain_transformers(folder, TEXTS, layers=1), atol=1e-5)
    whole = frozen(name=folder, precision="fp32", layers=99).encode_texts(TEXTS)
    np.testing.assert_allclose(whole, plain_transformers(folder, TEXTS), atol=1e-5)


def test_the_default_encoder_keeps_its_prefix_pooling_and_fidelity():
    texts = ["The battery died in a week.", "Lovely food, slow service.", "Dull.", "A fine film."]
    encoder = frozen()
    expected = plain_transformers("intfloat/e5-small-v2", [f"query: {text}" for text in texts])
    centre = expected.mean(axis=0)
    cosines = torch.cosine_similarity(
        torch.tensor(encoder.encode_texts(texts) - centre), torch.tensor(expected - centre)
    )
    assert cosines.mean() >= 0.995


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_latent_does_not_depend_on_its_neighbours(precision):
    encoder, texts = frozen(precision=precision), [*TEXTS[-12:], "Dull, dull, dull! " * 20]
    alone = np.vstack([encoder.encode_texts([text]) for text in texts])
    np.testing.assert_allclose(encoder.encode_texts(texts), alone, atol=1e-6)


@pytest.mark.skipif(not hardware.has_onednn(torch.device("cpu")), reason="int8 needs x86")
@given(st.integers(1, 40), st.integers(1, 70), st.integers(1, 20))
def test_an_int8_product_is_near_the_exact_one(rows, inputs, outputs):
    torch.manual_seed(0)
    weight, bias = torch.randn(outputs, inputs), torch.randn(outputs)
    product, reach = Int8Product(weight, bias), torch.rand(inputs) * 5
    product(torch.randn(50, inputs) * reach + 3)
    values = torch.randn(rows, inputs) * reach + 3
    error = product(values) - torch.nn.functional.linear(values, weight, bias)
    assert error.abs().max() < 0.15 * (weight * reach).norm(dim=1).max()


@given(st.lists(st.integers(0, 30)), st.integers(1, 100))
def test_packed_batches_hold_each_text_once_and_keep_near_the_budget(lengths, budget):
    batches = packed_batches([np.zeros(length, np.int32) for length in lengths], budget)
    assert sorted(row for rows in batches for row in rows) == np.flatnonzero(lengths).tolist()
    assert all(sum(lengths[row] for row in rows[1:]) < budget for rows in batches)


def test_several_cores_give_what_one_does_and_are_given_back(tiny_bert):
    encoder, texts, cores = frozen(name=tiny_bert), list(reviews("pans", 900)["text"]), []
    usual = torch.get_num_threads()
    for count in (1, 2):
        torch.set_num_threads(count)
        cores.append((encoder.encode_texts(texts), torch.get_num_threads()))
    torch.set_num_threads(usual)
    np.testing.assert_allclose(cores[0][0], cores[1][0], atol=1e-6)
    assert [count for _, count in cores] == [1, 2]


def test_a_text_longer_than_the_model_keeps_its_start_and_its_ending(tiny_bert):
    assert shorten(np.arange(10), 5).tolist() == [0, 1, 7, 8, 9]
    latents = frozen(name=tiny_bert).encode_texts(["the " * 500 + end for end in ("great", "dull")])
    assert not np.array_equal(*latents)


def test_tfidf_equals_scikit_learns():
    expected = TfidfVectorizer(analyzer=terms_of, sublinear_tf=True).fit_transform(TEXTS)
    found = frozen(name="tfidf").encode_texts(TEXTS)
    np.testing.assert_allclose(found.toarray(), expected.toarray(), atol=1e-6)


def test_latents_and_tokens_survive_their_tables(tiny_bert):
    sparse = frozen(name="tfidf").encode_texts(["unknown", *TEXTS])
    assert (records.latents_from_table(records.latents_to_table(sparse)) != sparse).nnz == 0
    dense = frozen(name=tiny_bert).encode_texts(TEXTS)
    assert np.array_equal(records.latents_from_table(records.latents_to_table(dense)), dense)
    tokens = [np.array(ids, dtype=np.int32) for ids in ([], [3, 1], [])]
    again = records.tokens_from_table(records.tokens_to_table(tokens))
    assert [ids.tolist() for ids in again] == [[], [3, 1], []]


def test_an_encoder_that_cannot_be_had_is_named(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(SentishiftError, match="'nobody/nothing' is no model folder"):
        frozen(name="nobody/nothing")


def test_pickled_weights_are_refused(tiny_bert, tmp_path):
    folder = Path(shutil.copytree(tiny_bert, tmp_path / "old"))
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(SentishiftError, match="pickled weights are never loaded"):
        frozen(name=folder)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=4), st.integers(1, 100))
def test_the_tuning_budget_is_shared_evenly(sizes, budget):
    domains = [str(domain) for domain, size in enumerate(sizes) for _ in range(size)]
    rows = rows_within_budget(domains, budget, np.random.default_rng(0))
    taken = Counter(domains[row] for row in set(rows))
    assert taken.total() == min(budget, len(domains))
    most = max(taken.values())
    assert all(taken[str(domain)] >= min(size, most - 1) for domain, size in enumerate(sizes))


@pytest.mark.parametrize(
    ("cuda", "mps", "bf16", "expected"),
    [
        (True, True, True, ("cuda", torch.bfloat16)),
        (True, False, False, ("cuda", torch.float16)),
        (False, True, True, ("mps", torch.float32)),
        (False, False, True, ("cpu", torch.bfloat16)),
        (False, False, False, ("cpu", torch.float32)),
    ],
)
def test_device_and_precision_follow_capability(monkeypatch, cuda, mps, bf16, expected):
    monkeypatch.delenv("SENTISHIFT_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: bf16)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": bf16})
    device = hardware.best_device()
    assert (device.type, hardware.best_dtype(device, "fastest")) == expected
