from collections.abc import Callable

import pyarrow as pa
import pyarrow.parquet as pq
from zenml.enums import ArtifactType
from zenml.metadata.metadata_types import MetadataType

from materializers.parts import PartsMaterializer

FILE = "data.parquet"


class Tables(dict[str, pa.Table]):
    pass


class ParquetMaterializer(PartsMaterializer[pa.Table]):
    ASSOCIATED_TYPES = (Tables,)
    ASSOCIATED_ARTIFACT_TYPE = ArtifactType.DATA

    def to_files(self, part: pa.Table) -> dict[str, bytes]:
        buffer = pa.BufferOutputStream()
        pq.write_table(part, buffer, write_page_checksum=True)
        return {FILE: buffer.getvalue().to_pybytes()}

    def from_files(self, read: Callable[[str], bytes]) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader(read(FILE)), page_checksum_verification=True).read()

    def extract_metadata(self, data: Tables) -> dict[str, MetadataType]:
        return {"rows": {name: table.num_rows for name, table in data.items()}}
