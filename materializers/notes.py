from typing import Any

from zenml.enums import ArtifactType

from materializers.parts import PartsMaterializer
from sentishift.checkpoint import Checkpoint


class Notes(dict[str, Any]):
    """JSON that is cached. ZenML's own materializer would not notice that it was damaged."""


class NotesMaterializer(PartsMaterializer[Any]):
    ASSOCIATED_TYPES = (Notes,)
    ASSOCIATED_ARTIFACT_TYPE = ArtifactType.STATISTICS

    def save_part(self, name: str, part: Any) -> None:
        self.write_files(name, Checkpoint({"value": part}).to_files())

    def load_part(self, name: str) -> Any:
        return Checkpoint.from_files(self.reader(name)).settings["value"]
