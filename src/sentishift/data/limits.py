"""Bounds on a file, far above what exports reach, so that a broken one fails before memory does."""

from sentishift.errors import SentishiftError

MAX_FIELD_CHARACTERS = 2_000_000
MAX_NESTING = 64
MAX_COLUMNS = 20_000
MAX_BYTES = 8 * 2**30
# Past the first bound, a file may unpack to at most so many times its size.
FREELY_UNPACKED_BYTES, MAX_RATIO = 256 * 2**20, 100


def check_size(unpacked: int, packed: int, origin: object) -> None:
    if unpacked > MAX_BYTES:
        raise SentishiftError(
            f"{origin}: holds more than {MAX_BYTES >> 30} GiB. Split it into several files."
        )
    check_ratio(unpacked, packed, origin)


def check_ratio(unpacked: int, packed: int, origin: object) -> None:
    if unpacked > max(FREELY_UNPACKED_BYTES, MAX_RATIO * packed):
        raise SentishiftError(
            f"{origin}: unpacks to more than {MAX_RATIO} times its size, which reviews do not. "
            "If it is sound, save it as plain CSV."
        )


def too_long(place: str) -> SentishiftError:
    return SentishiftError(
        f"{place}: a field has more than {MAX_FIELD_CHARACTERS:,} characters. Shorten it, or close "
        "the quotation mark that opens it."
    )


def check_width(columns: int, origin: object) -> None:
    if columns > MAX_COLUMNS:
        raise SentishiftError(
            f"{origin}: has more than {MAX_COLUMNS:,} columns. Put each review in a row of its own."
        )
