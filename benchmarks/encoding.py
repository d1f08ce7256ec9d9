"""Encoding speed and fidelity beside sentence-transformers, on the same model and texts."""

import random
from functools import partial

import click
import numpy as np
from numpy.typing import NDArray
from peer import WARM_UP_TEXTS, encode_with_peer, texts_of, timed

from sentishift.config import EncoderChoice
from sentishift.data.public import REVIEWS5_STEMS
from sentishift.encoders.transformer import TransformerEncoder

SENTENCES_PER_LONG_TEXT = 8


def centred_cosines(ours: NDArray[np.float32], peers: NDArray[np.float32]) -> NDArray[np.float32]:
    """Raw E5 vectors all point one way, so their plain cosine would hide any error."""
    ours, peers = ours - peers.mean(axis=0), peers - peers.mean(axis=0)
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(peers, axis=1)
    return np.asarray((ours * peers).sum(axis=1) / lengths)


@click.command(help=__doc__)
@click.option("--sentences", default=4000, show_default=True)
@click.option("--precision", "precisions", multiple=True, default=["auto", "fp32"])
def main(sentences: int, precisions: list[str]) -> None:
    # Distinct texts, since we encode a repeated text once and the peer does not.
    pool = sorted(set(texts_of([f"reviews5:{domain}/train" for domain in REVIEWS5_STEMS])))
    short = random.Random(0).sample(pool, sentences)
    step = SENTENCES_PER_LONG_TEXT
    inputs = {
        "few sentences": short[-200:],
        "sentences": short,
        "long texts": [" ".join(short[at : at + step]) for at in range(0, sentences, step)],
    }
    encoders = {
        precision: TransformerEncoder.frozen(EncoderChoice.model_validate({"precision": precision}))
        for precision in precisions
    }
    print("input | texts | precision | peer s | ours s | ratio | mean cosine | least cosine")
    for name, texts in inputs.items():
        peers, peer_seconds = encode_with_peer(texts)
        for precision, encoder in encoders.items():
            encoder.encode_texts(texts[:WARM_UP_TEXTS])
            ours, seconds = timed(partial(encoder.encode_texts, texts))
            cosines = centred_cosines(ours, peers)
            print(
                f"{name} | {len(texts)} | {precision} | {peer_seconds:.1f} | {seconds:.1f} | "
                f"{peer_seconds / seconds:.2f} | {cosines.mean():.5f} | {cosines.min():.5f}"
            )


if __name__ == "__main__":
    main()
