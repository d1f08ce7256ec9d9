"""Files past the limits, in a process with little memory and time."""

import gzip
import io
import json
import resource
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

from sentishift.data.limits import MAX_FIELD_CHARACTERS, MAX_NESTING

READ_EACH = """
import json, sys
from sentishift import SentishiftError
from sentishift.data.sheet import Sheet
for name in sys.argv[1:]:
    try:
        print(json.dumps(f"{len(Sheet.read(name).column('text', None))} rows"))
    except SentishiftError as error:
        print(json.dumps(error.message))
"""
MEGABYTE = b"a" * 2**20


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def bomb_of_a_workbook():
    content = io.BytesIO()
    with (
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/workbook.xml", "w") as member,
    ):
        member.writelines([MEGABYTE] * 300)
    return content.getvalue()


def bomb_of_parquet():
    content = io.BytesIO()
    cells = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, "int32"), 10**5), ["a" * 10**5])
    pq.write_table(pa.table({"text": cells}), content, store_schema=False)
    return content.getvalue()


def nested(depth):
    return b'{"text": "a", "more": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


def test_files_past_a_limit_are_refused_and_those_at_it_are_read(tmp_path):
    longest = b"a " * (MAX_FIELD_CHARACTERS // 2)
    cases = {
        "bomb.csv.gz": (gzip.compress(MEGABYTE) * 10_000, "times its size"),
        "bomb.xlsx": (bomb_of_a_workbook(), "times its size"),
        "bomb.parquet": (bomb_of_parquet(), "times its size"),
        "longest.csv": (b"id,text\n1," + longest, "1 rows"),
        "long.csv": (b"id,text\n1,fine\n2,b" + longest, "row 2: a field has more than"),
        "long.json": (b'[{"text": "b' + longest + b'"}]', "row 1: a field has more than"),
        "deepest.jsonl": (nested(MAX_NESTING), "1 rows"),
        "deep.jsonl": (nested(2) + b"\n" + nested(MAX_NESTING + 1), "line 2: nested more than"),
        "deeper.json": (nested(10**6), "nested more than"),
        "wide.csv": (b"text" + b",a" * 10**6, "columns"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", READ_EACH, *cases]
    result = subprocess.run(
        command, cwd=tmp_path, preexec_fn=capped, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-2000:]
    for answer, (name, (_, expected)) in zip(
        result.stdout.splitlines(), cases.items(), strict=True
    ):
        assert expected in json.loads(answer), name
