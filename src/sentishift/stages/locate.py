from sentishift.config.encoders import EncoderChoice
from sentishift.data.public import local_path
from sentishift.data.unpacking import unreadable
from sentishift.digests import file_sha256
from sentishift.encoders import encoder_kind
from sentishift.encoders.hub import model_revision


def locate_encoder(choice: EncoderChoice) -> str:
    """Downloads the pretrained files, if there are any, and names their exact version."""
    if encoder_kind(choice.name) == "transformer":
        return model_revision(choice.name, choice.revision)
    if not choice.reads_words:
        return "none"
    teacher = choice.vectors.teacher
    files = [*choice.vectors.files.values(), *choice.projection.dictionaries.values()]
    return " ".join([model_revision(teacher, None) if teacher else "none", *map(_sha256, files)])


def _sha256(location: str) -> str:
    path = local_path(location)
    try:
        return file_sha256(path)
    except OSError as error:
        raise unreadable(path, error) from error
