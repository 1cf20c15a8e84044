import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.load import read_knowledge

CAPPED = """
import resource, sys
import psutil, spacy, docx, openpyxl, pyarrow.parquet
from kb.errors import IrmieError
from kb.readers.load import read_knowledge
from pipeline.text.corpus import read_corpus

cap = psutil.Process().memory_info().data + (600 << 20)
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in sys.argv[1:]:
    try:
        read_knowledge(path) if "/facts." in path else sum(1 for _ in read_corpus(path))
    except IrmieError as error:
        print(error)
"""


def bomb(compress, start, unit):
    """Several GiB, from one small member repeated."""
    return compress(start) + compress(unit * (2 * limits.MIB // len(unit))) * 2000


def office_bomb():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", b" " * 20 * limits.MIB)
    return content.getvalue()


def parquet_bomb():
    cells = pa.DictionaryArray.from_arrays([0] * 5000, ["a" * limits.MIB])
    table = pa.table(dict.fromkeys(("head", "relation", "tail", "text"), cells))
    pq.write_table(table, content := io.BytesIO(), store_schema=False, dictionary_pagesize_limit=2 * limits.MIB)
    return content.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with a Linux resource limit")
def test_compression_bombs_are_refused_under_a_memory_cap(write):
    bombs = {
        "facts.csv.gz": bomb(gzip.compress, b"head,relation,tail\n", b"a,in,b\n"),
        "facts.tsv.xz": bomb(lzma.compress, b"head\trelation\ttail\n", b"a"),
        "facts.nt.gz": bomb(gzip.compress, b"", b" "),
        "facts.xlsx": office_bomb(),
        "facts.parquet": parquet_bomb(),
        "corpus.parquet": parquet_bomb(),
        "corpus.jsonl.bz2": bomb(bz2.compress, b'{"text": "', b"a"),
        "corpus.txt.gz": bomb(gzip.compress, b"", b"words "),
        "corpus.docx": office_bomb(),
        "corpus.spacy": zlib.compress(bytes(40 * limits.MIB)),
    }
    paths = [write(name, content) for name, content in bombs.items()]
    output = subprocess.run([sys.executable, "-c", CAPPED, *paths], check=True, capture_output=True, text=True).stdout
    assert [line.partition(": ")[0] for line in output.splitlines() if "compression bombs" in line] == paths


def test_a_table_over_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 1000)
    content = b"head,relation,tail\n" + b"a,in,b\n" * 1000
    for path in (write("f.csv", content), write("f.csv.gz", gzip.compress(content))):
        with pytest.raises(IrmieError, match="over the limit"):
            read_knowledge(path)
