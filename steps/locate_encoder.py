from typing import Annotated

from zenml import step

from sentishift.config import EncoderChoice
from sentishift.stages import locate


@step
def locate_encoder(choice: EncoderChoice) -> Annotated[str, "encoder_revision"]:
    """Puts the pretrained encoder's exact version into the cache keys of the steps that use it."""
    return locate.locate_encoder(choice)
