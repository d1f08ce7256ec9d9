from zenml.enums import ArtifactType

from materializers.parts import PartsMaterializer
from sentishift.checkpoint import Checkpoint


class Checkpoints(dict[str, Checkpoint]):
    pass


class SafetensorsMaterializer(PartsMaterializer[Checkpoint]):
    ASSOCIATED_TYPES = (Checkpoints,)
    ASSOCIATED_ARTIFACT_TYPE = ArtifactType.MODEL

    def save_part(self, name: str, part: Checkpoint) -> None:
        self.write_files(name, part.to_files())

    def load_part(self, name: str) -> Checkpoint:
        return Checkpoint.from_files(self.reader(name))
