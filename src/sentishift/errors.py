"""The one error that users can act on."""

import click


class SentishiftError(click.ClickException):
    """Bad input or a bad environment, with a one-line cause and remedy.

    As a `ClickException`, both the `sentishift` and `zenml` commands print it without a traceback.
    """


def one_line(error: BaseException) -> str:
    """Another library's complaint, short enough to quote."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200].rstrip(".")
