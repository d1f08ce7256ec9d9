from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.data.records import Sources
from sentishift.registry import load_registered


@step
def borrow_encoders(sources: Tables) -> Annotated[Checkpoints, "borrowed_encoders"]:
    """Fetches the champions' encoders, for `encoder.reuse: champion`."""
    lenders = {group: Sources.lender_of(table) for group, table in sources.items()}
    return Checkpoints(
        {
            group: load_registered(uri).checkpoint.part("encoder")
            for group, uri in lenders.items()
            if uri
        }
    )
