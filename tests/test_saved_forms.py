"""One table, saved as people, Windows and spreadsheets save it."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import fsspec
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import QUICK, invoke, reviews

import sentishift
from sentishift import SentishiftError
from sentishift.config.data import Columns, SourceFile, TargetFile
from sentishift.data.ingest import read_sources, read_targets
from sentishift.data.sheet import Sheet

HEADER = ["id", "text", "label"]
ROWS = [
    ["007", "NA", "pos"],
    ["008", 'Le café était "très" bon, merci', "pos"],
    ["009", "It didn\u2019t close; what a waste", "neg"],
    ["010", "null", "neg"],
    ["011", "Two lines\nof praise for it", "pos"],
]
JAPANESE = [["1", "とても良い本でした。", "pos"], ["2", "全くつまらない内容です①", "neg"]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LINES = "".join(f"{json.dumps(record)}\n" for record in RECORDS)


def delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Sheet.read(str(folder / name))


def cells(sheet):
    return [
        list(row) for row in zip(*(sheet.column(role, None) for role in HEADER[1:]), strict=True)
    ]


TABLE = [HEADER, *ROWS]
CSV = delimited(TABLE)
FRAME = pd.DataFrame(ROWS, columns=HEADER)
FORMS = {
    "bom.csv": CSV.encode("utf-8-sig"),
    "windows.csv": delimited(TABLE, ";").encode("cp1252"),
    "unicode.txt": delimited(TABLE, "\t").encode("utf-16"),
    "big-endian.csv": f"\ufeff{CSV}".encode("utf-16-be"),
    "hint.csv": "sep=;\r\n" + delimited(TABLE, ";"),
    "bars.csv": delimited(TABLE, "|"),
    "all-quoted.tsv": delimited(TABLE, "\t", quoting=csv.QUOTE_ALL),
    "backslashes.csv": delimited(TABLE, doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "title.csv": "Reviews\nExported 3 May, by the shop\n\n" + CSV,
    "padded-title.csv": delimited([["Reviews", "", ""], ["", "", ""], *TABLE], ";"),
    "empty-rows.csv": delimited([HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], ["", "", ""], []]),
    "blank-first-header.csv": delimited([["", *HEADER[1:]], *ROWS]),
    "trailing-separators.csv": delimited([[*row, "", ""] for row in TABLE]),
    "joined.csv": delimited([*TABLE[:3], HEADER, *TABLE[3:]]),
    "other-names.csv": delimited([["Nr", "Meinung", "Urteil"], *ROWS], ";"),
    "title-and-other-names.csv": "Reviews\n" + delimited([["Nr", "Meinung", "Urteil"], *ROWS]),
    "summary.csv": delimited([["Rating", "4.2"], ["Reviews", "5"], [], *TABLE]),
    "from-r.tsv": delimited([HEADER[1:], *ROWS], "\t"),
    "pages.jsonl": "\n".join(json.dumps({"reviews": page}) for page in (RECORDS[:2], RECORDS[2:])),
    "id-label-text.csv": delimited([[a, c, b] for a, b, c in ROWS], ";"),
    "text-label.tsv": delimited([row[1:] for row in ROWS], "\t"),
    "label-text.txt": delimited([row[:0:-1] for row in ROWS], "\t"),
    "a.csv.gz": gzip.compress(CSV.encode(), mtime=0),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.jsonl.xz": lzma.compress(LINES.encode()),
    "a.csv.zst": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "a.zip": zipped(**{"a.csv": CSV, "__MACOSX/._a.csv": "x", "README.txt": "About"}),
    "lines.json": LINES,
    "utf-16.jsonl": LINES.replace("\n", "\r\n").encode("utf-16"),
    "list.json": json.dumps(RECORDS, indent=2),
    "answer.json": json.dumps({"message": "ok", "data": {"reviews": RECORDS}}),
    "nested.json": json.dumps([{"review": record} for record in RECORDS]),
    **{f"{way}.json": FRAME.to_json(orient=way) for way in ("columns", "index", "split", "table")},
    "a.xlsx": workbook(Notes=[["Made by the shop"]], Data=[["Reviews"], [], *TABLE]),
    "offset.xlsx": workbook(Data=[[], *([None, *row] for row in TABLE), []]),
    "two-sheets.xlsx": workbook(May=TABLE[:3], June=[HEADER, *TABLE[3:]]),
    "really-xlsx.csv": workbook(Data=ROWS),
    "a.parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_texts_and_labels(tmp_path, name):
    assert cells(read(tmp_path, name, FORMS[name])) == [row[1:] for row in ROWS]


def test_one_cut_character_does_not_garble_the_rest(tmp_path):
    with pytest.raises(SentishiftError, match="line 42: not utf-8"):
        read(tmp_path, "a.csv", ("text,label\n" + "très bon,1\n" * 40).encode() + b"cut \xe2\x80,0")


@pytest.mark.parametrize(
    ("name", "content", "first"),
    [
        (
            "a.csv",
            'R1KX9A,"It works, and works well"\nQZ77B2,It broke after two days\n',
            "It works, and works well",
        ),
        (
            "a.tsv",
            "Great phone that works\t\nBroke after two days\t0\nI love it so\t1\n",
            "Great phone that works",
        ),
        ("a.tsv", "Content\t1\nBroke after two days\t0\nI love it so much\t1\n", "Content"),
        ("a.csv", "Très bon produit\nTrop lent\nContent\nJe recommande\n", "Très bon produit"),
        ("a.txt", 'Excellent\n"Best ever\nIt broke\nOnly 5"\n', "Excellent"),
    ],
)
def test_without_a_header_no_row_is_lost(tmp_path, name, content, first):
    texts = read(tmp_path, name, content).column("text", None)
    assert (len(texts), texts[0]) == (content.count("\n"), first)


def test_pandas_numbered_header_takes_no_rows_with_it(tmp_path):
    assert cells(read(tmp_path, "a.csv", "0,1\nIt works very well,1\nIt broke at once,0\n")) == [
        ["It works very well", "1"],
        ["It broke at once", "0"],
    ]


def test_shift_jis(tmp_path):
    content = delimited([["番号", "本文", "評価"], *JAPANESE]).encode("cp932")
    assert cells(read(tmp_path, "a.csv", content)) == [row[1:] for row in JAPANESE]


@pytest.mark.parametrize("header", ["", "text\tlabel\n"])
def test_a_quotation_mark_that_never_closes_stays_text(tmp_path, header):
    rows = [['"Best pan that I ever had', "1"], ["It broke, sadly", "0"], ['Only 12"', "0"]]
    content = header + "".join(f"{text}\t{label}\n" for text, label in rows)
    assert cells(read(tmp_path, "a.tsv", content)) == rows


@pytest.mark.parametrize(
    ("name", "header"), [("a.csv", "Meinung\n"), ("a.csv", "Reviews\ntext\n"), ("a.txt", "")]
)
def test_commas_in_a_single_column_part_nothing(tmp_path, name, header):
    texts = ["Good pan, fair price", "It broke, sadly", "Heavy, dull, and dear"]
    assert read(tmp_path, name, header + "\n".join(texts) + "\n\n").column("text", None) == texts


text = st.text(
    st.characters(categories=["L", "N", "P", "Zs"]) | st.sampled_from('",;|\n😀'), max_size=30
)


@given(
    rows=st.lists(
        st.tuples(text, st.sampled_from(["0", "1", "4,0", "Not Recommended"])),
        min_size=1,
        max_size=6,
    ),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\r\n", "\n"]),
    title=st.sampled_from([[], [["Export of May"]], [["Reviews", ""], []]]),
    form=st.sampled_from(["csv", "csv.gz", "xlsx", "json", "jsonl", "parquet"]),
)
def test_any_table_reads_back_the_same(
    tmp_path_factory, rows, separator, encoding, ending, title, form
):
    rows = [list(row) for row in rows]
    grid, frame = [*title, HEADER[1:], *rows], pd.DataFrame(rows, columns=HEADER[1:])
    plain = delimited(grid, separator, lineterminator=ending).encode(encoding)
    content = {
        "csv": lambda: plain,
        "csv.gz": lambda: gzip.compress(plain),
        "xlsx": lambda: workbook(Data=grid),
        "json": lambda: frame.to_json(orient="records", force_ascii=False).encode(encoding),
        "jsonl": lambda: frame.to_json(orient="records", lines=True).encode(encoding),
        "parquet": frame.to_parquet,
    }[form]()
    assert cells(read(tmp_path_factory.getbasetemp(), f"any.{form}", content)) == rows


@given(st.sampled_from(list(FORMS)), st.integers(0, 400), st.integers(0, 30), st.binary(max_size=8))
@example("a.parquet", 124, 1, b"\x80")
def test_a_damaged_file_gives_rows_or_our_own_error(tmp_path_factory, name, at, lost, inserted):
    whole = FORMS[name] if isinstance(FORMS[name], bytes) else FORMS[name].encode()
    try:
        sheet = read(
            tmp_path_factory.getbasetemp(), name, whole[:at] + inserted + whole[at + lost :]
        )
        assert len(cells(sheet)) == len(sheet.frame)
    except SentishiftError as error:
        assert name in error.message


def test_folders_globs_and_urls(tmp_path):
    for name in ("parts/part-10", "parts/part-2", "shops/books", "shops/films"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.csv").write_text(f"text,label\n{name},1\n")
    for name in ("_SUCCESS", ".hidden.csv", "~$lock.xlsx", "README.txt"):
        (tmp_path / "parts" / name).write_text("x")
    assert Sheet.read(str(tmp_path / "parts")).column("text", None) == [
        "parts/part-2",
        "parts/part-10",
    ]

    places = ["parts", "parts/part-*.csv", "shops", "shops/*.csv"]
    sources = [
        [each.name for each in read_sources([SourceFile(path=tmp_path / place)], Columns())]
        for place in places
    ]
    assert sources == [["parts"], ["part"], ["books", "films"], ["books", "films"]]
    targets = [
        list(read_targets([TargetFile(path=tmp_path / place)], Columns())) for place in places
    ]
    assert targets == [["parts"], ["part"], ["shops"], ["books", "films"]]

    fsspec.filesystem("memory").pipe("/bucket/pans/a.csv.gz", FORMS["a.csv.gz"])
    for url in ("memory://bucket/pans/a.csv.gz", "memory://bucket/pans", "memory://bucket/*/*.gz"):
        assert len(Sheet.read(SourceFile(path=url).path).frame) == len(ROWS)
    with pytest.raises(SentishiftError, match=r"^nowhere://host/a\.csv: cannot be read") as caught:
        Sheet.read("nowhere://me:secret@host/a.csv")
    assert "secret" not in caught.value.message


def test_columns_are_found_among_many_joined_on_request_or_listed():
    prose = ["It works very well", "It broke at once"]
    frame = pd.DataFrame(
        {
            "Buyer": ["Al", "Bo"],
            "Verified": [True, False],
            "Your words": prose,
            "Q7": ["4 out of 5", "1 out of 5"],
        }
    )
    assert cells(Sheet("a", "a", frame)) == frame[["Your words", "Q7"]].to_numpy().tolist()
    with pytest.raises(SentishiftError, match="no label column"):
        Sheet("a", "a", frame.drop(columns="Q7")).column("label", None)
    both = Sheet("a", "a", frame.assign(Headline=["What a fine pan", ""], Reply=prose))
    with pytest.raises(
        SentishiftError, match=r"more than one text column among 'Your words', .*--text-column"
    ):
        both.column("text", None)
    for wanted in (["Headline", "Your words"], "headline,your words"):
        assert both.column("text", wanted) == [f"What a fine pan\n{prose[0]}", prose[1]]


def test_inspect_counts_rows_classes_and_skips(tmp_path):
    stars = ["5", "4,0", "3", "1 out of 5", "", "2"]
    rows = [
        ["Export"],
        ["Review", "Stars"],
        *zip(["a", "b", "c", "d", "e", ""], stars, strict=True),
    ]
    read(tmp_path, "a.csv", delimited(rows, ";").encode("utf-16"))
    found = json.loads(invoke("inspect", tmp_path / "a.csv", "--json").stdout)
    assert (found["rows"], found["labels"]) == (6, {"negative": 1, "positive": 2})
    assert found["skipped"] == {"no_text": 1, "no_label": 1, "middle_or_mapped_away": 1}
    assert (found["separator"], found["title_rows"], found["label_mapping"]["3"]) == (
        "semicolon",
        1,
        None,
    )
    assert "neutral: 1" in invoke("inspect", tmp_path / "a.csv", "--middle", "neutral").stdout


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    source = reviews("books").replace({"label": {"negative": 1, "positive": 5}}).assign(title="")
    settings = {"encoder": "tfidf", "method": QUICK, "labels": {"middle": "negative"}}
    sentishift.fit(
        source, reviews("pans").assign(title=""), text_column=["title", "text"], **settings
    ).save(folder)
    return folder


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "parquet"])
def test_predict_keeps_every_row_and_cell(model, tmp_path, suffix):
    rows = [
        ["007", "great", "", "5"],
        ["12345678901234567890", "", "", "3"],
        ["1e5", "", "awful lid", "3"],
    ]
    read(tmp_path, "in.xlsx", workbook(Data=[["id", "title", "text", "stars"], *rows]))
    invoke("predict", model, tmp_path / "in.xlsx", "-o", tmp_path / f"out.{suffix}")
    out = Sheet.read(str(tmp_path / f"out.{suffix}"))
    assert out.frame.iloc[:, :4].to_numpy().tolist() == rows
    assert out.column("prediction", "prediction") == ["positive", "", "negative"]
    scores = json.loads(invoke("evaluate", model, tmp_path / "in.xlsx", "--json").stdout)
    assert (scores["rows"], scores["accuracy"]) == (2, 1)


def test_a_formula_stays_text_in_a_workbook_and_a_folders_file_is_never_overwritten(
    model, tmp_path
):
    read(tmp_path, "in.csv", "text\n=1+1\n")
    assert (
        "never overwritten" in invoke("predict", model, tmp_path, "-o", tmp_path / "in.csv").stderr
    )
    invoke("predict", model, tmp_path / "in.csv", "-o", tmp_path / "out.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_workbooks_numbers_are_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "text", "label"], [7, 10, 4.0], [8, "fine", True]):
        book.active.append(row)
    book.active["A2"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    found = Sheet.read(str(tmp_path / "a.xlsx")).frame.to_numpy().tolist()
    assert found == [["00007", "10", "4"], ["8", "fine", "TRUE"]]
