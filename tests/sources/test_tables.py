import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlens.errors import FollowlensError
from followlens.sources.tables import delimited
from tests.support.reading import read
from tests.support.workbooks import write_workbook

ROWS = [
    ["post_id", "account_id", "created_at", "text"],
    ["1500000000000000001", "11", "2022-04-29T15:09:00Z", 'Crème, "brûlée"; 茶'],
    ["1500000000000000002", "012", "2022-01-03T08:00:00Z", "gear chain"],
]


def as_csv(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


CLEAN = as_csv()
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name, **options)

    return save


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def edges(found):
    return cells(found["follow"], "follower_id", "followee_id")


SAVED_AS = {
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "pipes": as_csv(delimiter="|"),
    "crlf": as_csv(lineterminator="\r\n"),
    "cr": as_csv(lineterminator="\r"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "padded": CLEAN.replace("Z,", "Z, ").replace(",2022", ", 2022").replace("_id,", "_id, "),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": as_csv(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "title": "Text by user\n\n" + CLEAN,
    "sep line": "sep=;\n" + as_csv(delimiter=";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "joined files": as_csv([ROWS[0], ROWS[1], ROWS[0], ROWS[2]]),
    "other names": as_csv([["Tweet ID", "Author-Id ", "Date (UTC)", "Content"], *ROWS[1:]]),
    "reversed": as_csv([row[::-1] for row in ROWS]),
    "kept as text": CLEAN.replace(",11,", ',"=""11""",'),
    "wide digits": CLEAN.replace(",11,", ",１１,"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "json lines": "\n".join(map(json.dumps, OBJECTS)),
    "json array": json.dumps(OBJECTS, indent=2),
    "json wrapper": json.dumps({"posts": OBJECTS}, indent=2),
    "json documents": "\n".join(json.dumps(value, indent=2) for value in OBJECTS),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_however_it_was_saved_the_records_are_the_same(saved, how):
    found = saved(SAVED_AS[how])
    assert cells(found["post"], "post_id", "account_id", "text") == cells(ROWS[1:], 0, 1, 3)
    assert found["post"][0]["created_at"] == datetime(2022, 4, 29, 15, 9, tzinfo=UTC)
    assert found["bad"] == []


def test_parquet_and_workbooks(saved, tmp_path):
    expected = saved(CLEAN)["post"]
    pq.write_table(pa.Table.from_pylist(expected), tmp_path / "p")
    assert read(tmp_path / "p")["post"] == expected
    rows = [["Export"], [], ROWS[0], [ROWS[1][0], 11, 44680.63125, ROWS[1][3]], ROWS[2]]
    assert read(write_workbook(tmp_path / "w.xlsx", [["Notes"]], rows))["post"] == expected


@pytest.mark.parametrize(
    "spelling",
    [
        "2022-04-29 15:09",
        "2022-04-29 17:09:00+02:00",
        "2022-04-29 15:09:00 UTC",
        "2022-04-29T15:09:00.000000000Z",
        "2022-04-29 10:09:00 -0500",
        "2022/04/29 15:09:00",
        "29/04/2022 15:09",
        "4/29/22 3:09 PM",
        "29-04-2022 15:09",
        "29.04.2022 15:09",
        "29 Apr 2022 15:09",
        "April 29, 2022 at 03:09 PM",
        "Fri Apr 29 15:09:00 +0000 2022",
        "Fri, 29 Apr 2022 15:09:00 GMT",
        "1651244940",
        "1651244940000",
        "44680.63125",
    ],
)
def test_date_spellings(saved, spelling):
    found = saved(as_csv([["user", "text", "date"], [1, "a", spelling], [1, "b", ""]]))
    assert cells(found["post"], "created_at") == [
        (datetime(2022, 4, 29, 15, 9, tzinfo=UTC),),
        (None,),
    ]


def test_an_ambiguous_date_is_asked_about(saved):
    content = "user,text,date\n1,a,01/02/2024\n"
    with pytest.raises(FollowlensError, match=r"01/02/2024.*--date-order"):
        saved(content)
    assert saved(content, date_order="dmy")["post"][0]["created_at"].month == 2


def test_another_encoding_is_asked_for(saved):
    content = "user,text\n1,crème\n".encode("cp1252")
    with pytest.raises(FollowlensError, match="--encoding"):
        saved(content)
    assert saved(content, encoding="cp1252")["post"][0]["text"] == "crème"


def test_long_ids_beside_a_blank_stay_apart(saved):
    ids = [1500000000000000001, 1500000000000000002, None]
    expected = [("1500000000000000001",), ("1500000000000000002",), (None,)]
    table = as_csv([["user", "text", "reply_to"], *([1, "a", id_] for id_ in ids)])
    lines = "\n".join(json.dumps({"user": 1, "text": "a", "reply_to": id_}) for id_ in ids)
    assert cells(saved(table)["post"], "reply_to") == expected
    assert cells(saved(lines)["post"], "reply_to") == expected


@pytest.mark.parametrize("ruined", ["1.5E+18", "1e+06", '"1,5E+18"', "1500000000000000000.0"])
def test_a_ruined_id_is_rejected(saved, ruined):
    found = saved(f"follower_id,followee_id\n1,2\n{ruined},42\n3.0,4\n")
    assert edges(found) == [("1", "2"), ("3", "4")]
    assert [(bad.line, "spreadsheet" in bad.cause) for bad in found["bad"]] == [(3, True)]


def test_ids_that_were_stored_as_floats_are_rejected(tmp_path):
    rows = [["source", "target"], [1, 2], [3, 4], [1500000000000000257.0, 5]]
    pq.write_table(
        pa.table({"source": [1.0, 3.0, rows[3][0]], "target": [2, 4, 5]}), tmp_path / "p"
    )
    for path, line in [(tmp_path / "p", 3), (write_workbook(tmp_path / "w", rows), 4)]:
        found = read(path)
        assert edges(found) == [("1", "2"), ("3", "4")]
        assert [bad.line for bad in found["bad"]] == [line]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("account_id,text\n", "no rows"),
        ("post_id,text\n1,a\n", "need a column account_id"),
        ("post_id,user_id,username,words\n1,2,a,b\n", "need a column text"),
        ("follower_id,whom\n1,2\n", "need a column followee_id"),
        ("who,whom\n1,2\n3,4\n", "not posts"),
        ("1.5E+18,42\n", r"line 1.*spreadsheet"),
        ("source,target\n1,2\n3\n4\n", "most rows are bad"),
        (
            "source,target\n" + "".join(f"14965911307497{n}0000,1\n" for n in range(3)),
            "spreadsheet",
        ),
        (gzip.compress(CLEAN.encode())[:-20], "cannot be read"),
        (b"PAR1 and no more", "cannot be read"),
        (b"PK\x03\x04 and no more", "damaged archive"),
        (bytes(range(256)), "not text"),
        ('[{"user": 1, "text": "a"},', "cut short"),
        ('[{"user": 1,\n"text": a}]', "line 2 is not valid JSON"),
        ('[{"a":' + "[" * 100_000, "nested too deeply"),
        ("user,text\n1," + "a" * (6 << 20), "over 1 MB"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_the_file_and_the_cause(saved, content, message):
    with pytest.raises(FollowlensError, match=rf"data\.csv.*{message}"):
        saved(content)


def test_a_quoted_newline_stays_in_its_post(saved):
    found = saved('user,text\r\n1,"red\r\nfox, ""den"""\r\n')
    assert cells(found["post"], "text") == [('red\r\nfox, "den"',)]


def test_a_stray_quote_swallows_no_rows(saved):
    texts = ['"never closed', "plain", '"Quoted" she said', '5" nails']
    found = saved("user\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert [post["text"] for post in found["post"]] == texts


@given(
    texts=st.lists(st.text('a",;\t\n é', max_size=8), min_size=4, max_size=12),
    separator=st.sampled_from(",;\t"),
    chunk=st.integers(1, 40),
)
def test_texts_and_line_numbers_survive_any_chunking(tmp_path_factory, texts, separator, chunk):
    good = as_csv([["user", "text"], *([1, text] for text in texts)], delimiter=separator)
    bad = as_csv([[1, "x\ny", "extra"], [], ["", "orphan"]], delimiter=separator)
    path = tmp_path_factory.getbasetemp() / "chunked.csv"
    path.write_text(good + bad)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "CHUNK_BYTES", chunk)
        found = read(path)
    assert [post["text"] for post in found["post"]] == texts
    assert sorted(row.line - good.count("\n") for row in found["bad"]) == [1, 4]


@pytest.mark.parametrize(
    "content",
    [
        "1 2\n3   4 \n",
        "# Directed graph\n# FromNodeId\tToNodeId\n1\t2\n# more\tof it\n3\t4\n",
        "1,2\n3,4",
        "source target\n1 2\n3 4\n",
        "Source,Target,Weight\n1,2,1\n3,4,1\n",
        "user_id,friend_id\n1,2\n3,4\n",
        "user_id,follower_id\n2,1\n4,3\n",
        "followee,follower\n2,1\n4,3\nTotal,4\n",
    ],
)
def test_edge_lists(saved, content):
    assert edges(saved(content)) == [("1", "2"), ("3", "4")]


def test_unusual_columns_can_be_named(saved):
    found = saved("who,said\n7,tea\n", columns={"account_id": "who", "text": "said"})
    assert cells(found["post"], "account_id", "text") == [("7", "tea")]
    assert edges(saved("1 2 9\n", columns={"follower_id": "2", "followee_id": "1"})) == [("2", "1")]


def test_a_handle_stands_in_for_an_id(saved):
    found = saved("Username,Text\n@Ann,tea\nann,more\n")
    assert cells(found["post"], "account_id") == [("@ann",), ("@ann",)]
    assert ("@ann", "Ann") in cells(found["account"], "account_id", "handle")
    assert edges(saved("follower_handle,followee_handle\nAnn,Bob\n")) == [("@ann", "@bob")]


def test_accounts_and_terms(saved):
    accounts = saved('id,screen_name,followers_count\n1,ann,"1,200"\n2,bob,NA\n')["account"]
    assert cells(accounts, "account_id", "follower_count") == [("1", 1200), ("2", None)]
    found = saved("user,word,count\n1,null,2\n1,tea,3.0\n1,rye,0\n1,oat,-1\n1,ale,1.500\n")
    assert cells(found["term"], "term", "count") == [("null", 2), ("tea", 3)]
    assert [bad.line for bad in found["bad"]] == [5, 6]


def test_x_text_in_a_table(saved):
    found = saved("user,text\n1,jam &amp; toast &lt;3 &amp;lt;\n1,RT @Kiln: glaze needs cob…\n")
    assert cells(found["post"], "text", "repost_of", "target_account_id") == [
        ("jam & toast <3 &lt;", None, None),
        ("glaze needs", "unknown", "@kiln"),
    ]


def test_private_rows_are_neither_kept_nor_quoted(saved):
    found = saved("user,text,visibility\n1,a,public\n1,secret,direct\n,secret,private\n1,secret\n")
    assert len(found["post"]) == 1
    assert "secret" not in str(found)


def test_kdd_cup_files(saved):
    found = saved("7\t183:0.673;2:0.001\n8\t2:2.0\n9\tbroken\n", "words.txt")
    expected = [("7", "183", 67), ("7", "2", 1), ("8", "2", 200)]
    assert cells(found["term"], "account_id", "term", "count") == expected
    assert [bad.line for bad in found["bad"]] == [3]
    assert cells(saved("5\t8.1.4.2\t9;4;9\n")["term"], "term", "count") == [("9", 2), ("4", 1)]
    assert cells(saved("7\t1987\t2\t6\t3;4\n")["account"], "account_id") == [("7",)]
    with pytest.raises(FollowlensError, match="user_action holds no posts"):
        saved("1\t2\t0\t3\t4\n", "user_action.txt")
