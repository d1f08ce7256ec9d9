import csv
import gzip
import lzma

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentishift import SentishiftError
from sentishift.data.reading import read_file
from sentishift.data.sheet import Sheet
from sentishift.data.writing import with_scores, write_file

ROWS = [["007", "NA", "1"], ["8", 'Café, "très" bon', "0"]]
CSV = 'id,text,label\n007,NA,1\n8,"Café, ""très"" bon",0\n'


def written(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", "\n" + CSV.replace("\n", "\n\n")),
        ("a.csv", 'id;text;label\n007;NA;1\n8;"Café, ""très"" bon";0\n'),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("a.tsv", 'id\ttext\tlabel\n007\tNA\t1\n8\tCafé, "très" bon\t0\n'),
        (
            "a.jsonl",
            '{"id":"007","text":"NA","label":"1"}\n'
            '{"id":"8","text":"Café, \\"très\\" bon","label":"0"}',
        ),
    ],
)
def test_forms_of_one_table_read_alike(tmp_path, name, content):
    frame = read_file(written(tmp_path, name, content))
    assert list(frame.columns) == ["id", "text", "label"]
    assert frame.to_numpy().tolist() == ROWS


cell = st.text(st.characters(codec="utf-8", exclude_characters="\0\t"), max_size=12)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet"])
@given(rows=st.lists(st.tuples(cell, cell), min_size=1, max_size=5))
def test_a_written_table_reads_back_the_same(tmp_path_factory, suffix, rows):
    rows = [[f"x{text}", f"y{label}"] for text, label in rows]
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    write_file([pd.DataFrame(rows, columns=["text", "label"])], path, inputs=[])
    assert read_file(path).to_numpy().tolist() == rows


@pytest.mark.parametrize("last", ["fine", 'only 12"'])
def test_an_unclosed_quotation_mark_in_a_tsv_swallows_no_rows(tmp_path, last):
    path = written(tmp_path, "a.tsv", f'text\tlabel\n"Best ever\t1\nbad\t0\n{last}\t1\n')
    assert read_file(path)["text"].tolist() == ['"Best ever', "bad", last]


def test_an_empty_cell_of_the_only_column_is_a_row(tmp_path):
    assert read_file(written(tmp_path, "a.csv", "text\na\n\nb\n"))["text"].tolist() == [
        "a",
        "",
        "b",
    ]


def test_parquet_keeps_its_types_and_nan_is_no_label(tmp_path):
    shops = pa.array(["x", "y"]).dictionary_encode()
    table = pa.table({"id": [2**60 + 1, None], "shop": shops, "label": [1.0, float("nan")]})
    pq.write_table(table, tmp_path / "in.parquet")
    sheet = Sheet.read(str(tmp_path / "in.parquet"))
    assert sheet.column("label", None) == ["1.0", ""]
    write_file([sheet.frame], tmp_path / "out.parquet", inputs=[])
    assert pd.read_parquet(tmp_path / "out.parquet")["shop"].tolist() == ["x", "y"]
    assert pq.read_table(tmp_path / "out.parquet")["id"].to_pylist() == [2**60 + 1, None]


def test_half_an_emoji_in_json_becomes_a_question_mark(tmp_path):
    path = written(tmp_path, "a.jsonl", r'{"text": "\ud83d\ude00 cut \ud83d"}')
    assert read_file(path)["text"].tolist() == ["😀 cut ?"]


def test_reviews5_movie_file_is_windows_1252_and_0x85_ends_no_line(tmp_path):
    content = lzma.compress(b"1 wait\x85 clich\xe9 \n0 no\n")
    frame = read_file(written(tmp_path, "rt-polarity_test.txt.xz", content))
    assert frame.to_numpy().tolist() == [["wait… cliché", "1"], ["no", "0"]]


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.csv", "text,label\nfine,1\nwell, no,0\n", "line 3: 3 fields"),
        ("a.csv", 'text,label\nfine,1\n"open,0\nmore,1\n', "line 3"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "line 2: not a JSON object"),
        ("a.txt", "1 fine\n" * 400 + "a review\n", "line 401"),
        ("a.parquet", "text\n", "cannot be read"),
        ("a.csv.gz", gzip.compress(b"text\n", mtime=0)[:-6], "cannot be read"),
        ("a.docx", "", "unknown format"),
        ("a.csv", "", "is empty"),
        ("a.csv", "id,words\n1,a\n", "no text column among 'id', 'words'.*--text-column"),
        ("a.csv", "body,comment\na,b\n", "more than one text column"),
    ],
)
def test_a_bad_file_is_named_with_the_place(tmp_path, name, content, complaint):
    with pytest.raises(SentishiftError, match=f"{name}.*{complaint}"):
        Sheet.read(str(written(tmp_path, name, content))).column("text", None)


def test_columns_are_found_by_usual_names_in_any_case():
    sheet = Sheet("a", "a", pd.DataFrame({"Review Text": ["x"], "Stars": [5], "LABEL": [None]}))
    assert sheet.column("text", None) == ["x"]
    assert sheet.column("label", None) == [""]
    assert sheet.column("label", "stars") == ["5"]


def test_formulas_are_written_as_text_and_numbers_as_they_were(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "- nice", "+cmd|x", "-1", "-0.5", "007"]
    write_file([pd.DataFrame({"=head": cells})], tmp_path / "out.csv", inputs=[])
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8-sig") as file:
        found = [row[0] for row in csv.reader(file)]
    assert found == ["'=head", "'=1+1", "'@SUM(A1)", "'- nice", "'+cmd|x", "-1", "-0.5", "007"]


def test_scores_do_not_replace_a_users_column():
    scored = with_scores(
        pd.DataFrame({"prediction": ["mine"]}), pd.DataFrame({"prediction": ["x"]})
    )
    assert scored.to_dict("list") == {"prediction": ["mine"], "prediction_2": ["x"]}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = written(tmp_path, "out.parquet", "old")
    with pytest.raises(SentishiftError, match="do not fit the format"):
        write_file([pd.DataFrame({"mixed": [1, "a"]})], path, inputs=[])
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
