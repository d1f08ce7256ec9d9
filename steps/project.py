from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from sentishift.config.encoders import Projection


@step
def project(
    vectors: Checkpoints, revisions: dict[str, str], pivot: str, projection: Projection, seed: int
) -> Annotated[Checkpoints, "projected_vectors"]:
    """Maps each language into the pivot's. `revisions` keys the cache on the dictionaries."""
    # Here, so that other encoders and cached runs do not load its libraries.
    from sentishift.stages import project as stage

    return Checkpoints(
        {group: stage.project(each, pivot, projection, seed) for group, each in vectors.items()}
    )
