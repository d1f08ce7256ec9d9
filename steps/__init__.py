"""Thin ZenML steps: unpack, call the library, return.

A step works on one shard. Its artifacts are dicts, keyed by target or by group of sources.
"""

import os
from pathlib import Path

import sentishift
from sentishift.digests import code_sha256
from sentishift.errors import SentishiftError

CODE_VARIABLE, SUBMITTED_VARIABLE = "SENTISHIFT_CODE_SHA256", "SENTISHIFT_SUBMITTED_SHA256"


def project_sha256() -> str:
    steps, library = Path(__file__).parent, Path(sentishift.__file__).parent
    return code_sha256(library, steps, steps.with_name("materializers"), without=["project"])


# The cache's keys come from the submitter's code, so a pod must not fill it from any other.
if SUBMITTED_VARIABLE in os.environ and os.environ[SUBMITTED_VARIABLE] != project_sha256():
    raise SentishiftError(
        "This image holds other code than the sentishift that submitted the run. Build the image "
        "from that one, or submit or schedule the run again from the image's."
    )
