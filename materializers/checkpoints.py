from collections.abc import Callable

from zenml.enums import ArtifactType

from materializers.parts import PartsMaterializer
from sentishift.checkpoint import Checkpoint


class Checkpoints(dict[str, Checkpoint]):
    pass


class SafetensorsMaterializer(PartsMaterializer[Checkpoint]):
    ASSOCIATED_TYPES = (Checkpoints,)
    ASSOCIATED_ARTIFACT_TYPE = ArtifactType.MODEL

    def to_files(self, part: Checkpoint) -> dict[str, bytes]:
        return part.to_files()

    def from_files(self, read: Callable[[str], bytes]) -> Checkpoint:
        return Checkpoint.from_files(read)
