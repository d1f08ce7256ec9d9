from collections.abc import Callable
from typing import Any

from zenml.enums import ArtifactType

from materializers.parts import PartsMaterializer
from sentishift.checkpoint import Checkpoint


class Notes(dict[str, Any]):
    """JSON that is cached. ZenML's own materializer would not notice that it was damaged."""


class NotesMaterializer(PartsMaterializer[Any]):
    ASSOCIATED_TYPES = (Notes,)
    ASSOCIATED_ARTIFACT_TYPE = ArtifactType.STATISTICS

    def to_files(self, part: Any) -> dict[str, bytes]:
        return Checkpoint({"value": part}).to_files()

    def from_files(self, read: Callable[[str], bytes]) -> Any:
        return Checkpoint.from_files(read).settings["value"]
