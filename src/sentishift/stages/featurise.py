from sentishift.checkpoint import Checkpoint
from sentishift.config.encoders import EncoderChoice
from sentishift.data.records import Sources, Tokens
from sentishift.encoders import encoder_class, encoder_kind, open_encoder
from sentishift.encoders.base import Pretrained


def featurise(
    sources: Sources, choice: EncoderChoice, given: Pretrained
) -> tuple[Checkpoint, Tokens]:
    """The tokenizer, and the sources as its tokens."""
    tokenizer = encoder_class(encoder_kind(choice.name)).prepare(sources.texts, choice, given)
    return tokenizer, open_encoder(tokenizer).tokenise(sources.texts)
