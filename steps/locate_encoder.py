from typing import Annotated, Any

from zenml import step

from sentishift.config.encoders import EncoderChoice
from sentishift.stages import locate


@step
def locate_encoder(
    choices: dict[str, EncoderChoice], facts: list[dict[str, Any]]
) -> Annotated[dict[str, str], "encoder_revisions"]:
    """Puts the exact version of each encoder in use into the cache keys of the later steps."""
    needed = {task["encoder_variant"] for shard in facts for task in shard.values()}
    return {variant: locate.locate_encoder(choices[variant]) for variant in sorted(needed)}
