import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from support import WORDS, reviews

# Before ZenML is imported, since it reads its location once.
STATE = Path(tempfile.mkdtemp(prefix="sentishift-tests-"))
os.environ["ZENML_CONFIG_PATH"] = str(STATE / "zenml")
os.environ["ZENML_ANALYTICS_OPT_IN"] = "false"
os.environ["SENTISHIFT_HOME"] = str(STATE / "home")
for name in ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI", "SENTISHIFT_DATA"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.register_profile("fuzz", settings.get_profile("seeded"), max_examples=5000)
settings.load_profile("seeded")


def pytest_unconfigure():
    shutil.rmtree(STATE, ignore_errors=True)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder with an untrained two-layer BERT that knows the words of `reviews`."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny-bert")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    BertTokenizer({word: n for n, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def files(tmp_path):
    """Two sources and two labelled targets, as CSV files."""
    paths = {}
    for domain in ("books", "films", "pans", "tents"):
        paths[domain] = tmp_path / f"{domain}.csv"
        # Different in each test, so that none finds another's results in ZenML's cache.
        reviews(domain, seed=tmp_path.name).to_csv(paths[domain], index=False)
    return paths
