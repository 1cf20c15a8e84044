import os
import shutil
import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing

import pytest
from sqlalchemy import NullPool, create_engine, make_url

from kb.errors import IrmieError
from kb.readers.fingerprint import fingerprint
from kb.readers.load import read_knowledge
from kb.readers.sources import redact

CREATE = """CREATE TABLE facts AS SELECT 'NA' AS subject, 'in' AS predicate, 7 AS object
    UNION ALL SELECT 'Zoë', 'at', 8"""


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "kb.db")) as connection:
            connection.execute(CREATE)
        yield f"sqlite:///{tmp_path}/kb.db"
        return
    server = os.environ.get("IRMIE_TEST_POSTGRES") or pytest.skip("needs .ci/postgres")
    engine = create_engine(make_url(server).set(drivername="postgresql+psycopg"), poolclass=NullPool)
    with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql(CREATE)
        yield server
        connection.exec_driver_sql("DROP TABLE facts")


def test_a_table_or_a_query(url, triples):
    assert triples(f"{url}#facts") == {("NA", "in", "7"), ("Zoë", "at", "8")}
    query = "select subject as head, '#a@ :b' as tail from facts where predicate like 'i%';"
    assert triples(f"{url}#{query}", relation="is") == {("NA", "is", "#a@ :b")}


@pytest.mark.parametrize(
    "query",
    [
        "-- all facts: don't edit\n  -- or sort\nSELECT * FROM facts",
        "/* all\nfacts */ WITH f AS (SELECT * FROM facts) SELECT * FROM f; -- done",
        "\nselect* from facts -- done",
    ],
)
def test_a_query_may_have_comments(url, triples, query):
    assert triples(f"{url}#{query}") == {("NA", "in", "7"), ("Zoë", "at", "8")}


def test_a_fingerprint_follows_the_rows_but_not_their_order(url):
    assert fingerprint(f"{url}#facts") == fingerprint(f"{url}#SELECT * FROM facts ORDER BY object DESC")
    assert fingerprint(f"{url}#facts") != fingerprint(f"{url}#SELECT * FROM facts LIMIT 1")


def test_a_query_cannot_write(url, triples):
    with pytest.raises(IrmieError):
        triples(f"{url}#WITH x AS (SELECT 1) DELETE FROM facts RETURNING *")
    assert len(triples(f"{url}#facts")) == 2


@pytest.mark.parametrize("read", [read_knowledge, fingerprint])
def test_errors_never_show_the_password(url, read):
    password = make_url(url).password or "absent"
    for source in (url, f"{url}#nothing", url.replace(password, f"{password}x") + "x#facts"):
        with pytest.raises(IrmieError) as caught:
            read(source)
        assert password not in "".join(traceback.format_exception(caught.value, limit=0))


def test_a_missing_sqlite_file_is_not_created(tmp_path):
    with pytest.raises(IrmieError, match="no such file"):
        read_knowledge(f"sqlite:///{tmp_path}/kb.db#facts")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("postgresql://me:s3cret@db:5432/kb#facts", "postgresql://me:***@db:5432/kb#facts"),
        ("postgresql://me@corp:s@#/:t@db/kb#facts", "postgresql://me@corp:***@db/kb#facts"),
        ("postgresql://db/kb?user=me&password=s3cret#facts", "postgresql://db/kb?user=me&password=***#facts"),
        ("postgresql:/me:s3cret@db/kb#facts", "postgresql:/me:***@db/kb#facts"),
        ("data/a:b@c.csv", "data/a:b@c.csv"),
    ],
)
def test_redact(source, shown):
    assert redact(source) == shown


def test_a_folders_fingerprint_follows_visible_names_and_content(tmp_path):
    (folder := tmp_path / "a").mkdir()
    (folder / "one.txt").write_text("1")
    before = fingerprint(str(folder))
    assert fingerprint(str(shutil.copytree(folder, tmp_path / "b"))) == before
    (folder / ".hidden").write_text("x")
    (folder / "out.txt").write_text("x")
    assert fingerprint(str(folder), [folder / "out.txt"]) == before != fingerprint(str(folder))
    (tmp_path / "b/one.txt").write_text("2")
    assert fingerprint(str(tmp_path / "b")) != before
    with pytest.raises(IrmieError, match="no such file"):
        fingerprint(str(tmp_path / "c"))


def test_fingerprinting_imports_nothing_heavy():
    code = "import sys, kb.readers.sources; assert not {'numpy', 'pandas', 'pyarrow', 'sqlalchemy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
