from sentishift.config import EncoderChoice
from sentishift.encoders import encoder_kind
from sentishift.encoders.hub import model_revision


def locate_encoder(choice: EncoderChoice) -> str:
    """Downloads the pretrained files, if there are any, and names their exact version."""
    is_pretrained = encoder_kind(choice.name) == "transformer"
    return model_revision(choice.name, choice.revision) if is_pretrained else "none"
