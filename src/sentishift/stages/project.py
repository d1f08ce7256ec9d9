from sentishift.checkpoint import Checkpoint
from sentishift.config.encoders import Projection
from sentishift.data.public import local_path
from sentishift.encoders.words import projection
from sentishift.encoders.words.vectors import from_checkpoint, to_checkpoint
from sentishift.errors import SentishiftError


def project(monolingual: Checkpoint, pivot: str, settings: Projection, seed: int) -> Checkpoint:
    """Every language's vectors, rotated into the pivot's space."""
    own = from_checkpoint(monolingual)
    languages = {name: projection.normalised(vectors) for name, vectors in own.items()}
    if pivot not in languages:
        raise SentishiftError(
            f"No reviews and no vectors are in the pivot language '{pivot}'. Set "
            f"encoder.vectors.pivot to one of {', '.join(languages)}."
        )
    for name, ours in languages.items():
        if name != pivot:
            file = settings.dictionaries.get(name)
            entries = projection.read_dictionary(local_path(file)) if file else []
            languages[name] = projection.project(ours, languages[pivot], settings, entries, seed)
    return to_checkpoint(languages)
