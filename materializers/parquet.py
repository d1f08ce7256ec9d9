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

    def save_part(self, name: str, part: pa.Table) -> None:
        buffer = pa.BufferOutputStream()
        pq.write_table(part, buffer, write_page_checksum=True)
        self.write_files(name, {FILE: buffer.getvalue().to_pybytes()})

    def load_part(self, name: str) -> pa.Table:
        content = pa.BufferReader(self.reader(name)(FILE))
        return pq.ParquetFile(content, page_checksum_verification=True).read()

    def extract_metadata(self, data: Tables) -> dict[str, MetadataType]:
        return {"rows": {name: table.num_rows for name, table in data.items()}}
