import bz2
import gzip
import json

import docx
import pandas as pd
import pytest
import spacy
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject
from spacy.tokens import DocBin, Span

from kb.errors import IrmieError
from kb.readers import limits
from pipeline.data.documents import Document, Mark, Skipped
from pipeline.text.corpus import read_corpus

TEXT = " Zoe\u0308 🎉 left.\r\n\r\nYork University is not in York.\r"


@pytest.fixture
def read(tmp_path):
    def read(name, content=None, **columns):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_corpus(str(tmp_path / name), columns))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_stays_as_given(read, encoding):
    assert read("a.txt", TEXT.encode(encoding)) == [Document("a.txt", TEXT)]
    assert read("a.jsonl", json.dumps({"text": TEXT}).encode(encoding)) == [Document("a.jsonl:1", TEXT)]


def test_what_cannot_be_stored_is_replaced_one_for_one(read):
    assert read("a.jsonl", r'{"id": 7, "text": "a\u0000b\ud800c"}') == [Document("7", "a\ufffdb\ufffdc")]


def test_bad_rows_are_listed_and_the_rest_is_read(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 5000)
    bad = {
        b'{"text": "cut': "broken JSON",
        b'{"text": " "}': "no text",
        b'{"text": [1]}': "not a string",
        b'{"words": "a"}': "no 'text' key",
        b"[]": "not a JSON object",
        b'{"text": "\xff"}': "encoding",
        b'{"text": "' + b"a" * 9000 + b'"}': "limit",
        b"[" * 4000: "broken JSON",
        b'{"text": "ab", "h": {"pos": [0, 1]}, "t": {"pos": [1, 9]}}': "[1, 9)",
    }
    *skipped, last = read("a.jsonl", b"\n".join([*bad, '{"text": "Zoë"}'.encode()]))
    assert last == Document("a.jsonl:10", "Zoë")
    for line, (item, cause) in enumerate(zip(skipped, bad.values(), strict=True), 1):
        assert item.source == f"a.jsonl:{line}" and cause in item.cause


def test_a_folder_is_read_in_order_past_its_bad_files(tmp_path):
    files = {
        "sub/z.txt.gz": gzip.compress(b"Last."),
        "a.txt": b"First.",
        "cut.txt.gz": gzip.compress(b"Cut short.")[:-10],
        "empty.txt": b"",
        "fake.pdf": b"no",
        "image.json": bytes(range(256)),
        "image.png": bytes(range(256)),
        ".git/config": b"hidden",
        "work/log.txt": b"excluded",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    first, *skipped, last = read_corpus(str(tmp_path), exclude=[tmp_path / "work"])
    assert (first, last) == (Document("a.txt", "First."), Document("sub/z.txt.gz", "Last."))
    assert [item.source for item in skipped] == ["cut.txt.gz", "empty.txt", "fake.pdf", "image.json", "image.png"]


def test_nothing_to_read_is_an_error(tmp_path, read):
    for name, cause in (("", "holds no files"), ("absent", "no such file")):
        with pytest.raises(IrmieError, match=cause):
            read(name)
    with pytest.raises(IrmieError, match="no 'text' column among 'a', 'b'"):
        read("a.csv", "a,b\n1,2\n")


def test_a_huge_text_file_comes_in_parts(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 400_000)
    text = "".join(f"This is line {number}.\n" for number in range(1, 30_000))
    parts = read("a.txt", text)
    assert "".join(part.text for part in parts) == text
    assert parts[1].text.startswith(f"This is line {parts[1].id.removeprefix('a.txt:')}.")


def test_tables_with_a_text_column(read, tmp_path):
    table = pd.DataFrame({"ID": ["007", "NA"], "Story": ['One, "two"\nthree.', "Four."], "title": ["T", None]})
    expected = [Document("007", 'One, "two"\nthree.', "T"), Document("NA", "Four.")]
    table.to_excel(tmp_path / "a.xlsx")
    assert read("a.xlsx", text="story") == expected
    assert read("a.csv", table.to_csv(sep=";"), text="story") == expected
    assert read("a.tsv", table.to_csv(sep="\t"), text="story") == expected
    assert read("a.parquet", table.to_parquet(), text="story") == expected
    assert read("a.json", table.to_json(orient="records", indent=1), text="story") == expected


def test_each_row_that_an_unclosed_quote_swallows_is_counted(read):
    first, *skipped = read("a.csv", 'id,text\n1,One.\n2,"Two.\n3,Three.\n')
    assert (first.text, [item.source for item in skipped]) == ("One.", ["a.csv:3", "a.csv:4"])


def test_a_long_json_array_is_read_across_buffers(read):
    rows = [{"text": f"Sentence [{number}], and more." * 9} for number in range(3000)]
    assert [document.text for document in read("a.json", json.dumps(rows))] == [row["text"] for row in rows]


def test_wikiextractor(read):
    dump = '<doc id="1" url="u" title="A &amp; B">\nA & B\n\nA firm.\n</doc>\n<doc id="2" url="u" title="C">\nC'
    article, cut = read("wiki_00.bz2", bz2.compress(dump.encode()))
    assert article == Document("1", "A & B\n\nA firm.\n", "A & B")
    assert cut.source == "wiki_00.bz2:6"


def test_wikiextractor_3_is_unescaped_once_and_its_redirects_are_no_documents(read):
    title, text = "B&amp;Q &quot;UK&quot;", 'B&amp;Q &lt;a href="x"&gt;sells&lt;/a&gt; R&copy &amp;lt; 5.'
    plain = 'B&Q "UK"', "B&Q sells R&copy &lt; 5."
    articles = [("1", title, text), ("2", "BQ", ""), ("3", "B and Q", "")]
    tagged = "".join(f'<doc id="{n}" url="u" title="{t}">\n{t}\n\n{body}\n</doc>\n' for n, t, body in articles)
    assert read("wiki_00", tagged) == [Document("1", "{}\n\n{}\n".format(*plain), plain[0])]
    rows = [{"id": n, "revid": "9", "url": "u", "title": t, "text": body} for n, t, body in articles]
    assert read("wiki_01", "\n".join(map(json.dumps, rows))) == [Document("1", plain[1], plain[0])]
    assert read("own.jsonl", json.dumps({"id": "1", "text": text})) == [Document("1", text)]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ('<p>Ada met <a class="reference external">Bo</a> here.', "Ada met Bo here."),
        ("<p>Ada paid $<x:amount>5</x:amount> to <my-name>Bo</my-name>.", "Ada paid $5 to Bo."),
        ("<ix:header><p>0001</p></ix:header><p>Ada left.", "Ada left."),
        ("<!doctype html><title>T</title><section><p>Ada left.</section>", "Ada left."),
        ('<h2>Life<a class="headerlink">¶</a></h2><p>To&shy;ri&shy;no', "Life\n\nTorino"),
        ('<p>Ada<sup>2</sup> met Bo<sup><a href="#n">3</a></sup> in 1840.<sup>[a][4]</sup>', "Ada met Bo in 1840."),
        ("<p>The 1<sup>st</sup> has 10<sup>6</sup> m<sup>2</sup>.", "The 1st has 10⁶ m²."),
        ("<p>Ada Byron then met<br>Bo in Turin.", "Ada Byron then met Bo in Turin."),
        ("<p>Ada Byron<br>Bo Lind<br> <br>Both left.", "Ada Byron\nBo Lind\n\nBoth left."),
        ("<pre>Ada Byron\nBo Lind</pre><p>Both\nleft.", "Ada Byron\nBo Lind\n\nBoth left."),
    ],
)
def test_html_is_read_as_a_browser_shows_it(read, page, text):
    assert [document.text for document in read("a.html", page)] == [text]


@pytest.mark.parametrize("tag", ['<meta charset="{}">', '<meta http-equiv=content-type content="a/b; charset={}">'])
@pytest.mark.parametrize(
    ("declared", "actual", "name"),
    [
        ("iso-8859-2", "iso-8859-2", "Łęcka"),
        ("KOI8-R", "koi8-r", "Иван"),
        ("gb2312", "gbk", "王镕"),  # browsers take these two labels for a larger charset
        ("iso-8859-1", "cp1252", "O’Neil"),
        ("iso-8859-1", "utf-8", "Zoë"),
    ],
)
def test_html_in_its_declared_charset(read, tag, declared, actual, name):
    page = f"<html><script>{'x = 1; ' * 1000}</script>{tag.format(declared)}<p>{name} left."
    assert read("a.html", page.encode(actual))[0].text == f"{name} left."


def test_html_loses_its_boilerplate_and_blocks_end_sentences(read):
    page = """<html><head><title>Ada | Site</title><style>p {}</style></head><body><header><h1>Site</h1></header>
        <nav>Home</nav><div class="cookie-banner">Cookies</div><h1>Ada</h1><p>Zo&euml; met <b>A</b>da
        in <a href="x">Turin</a><!-- note --><script>x()</script>.<ul><li>One<li>Two</ul><footer>Legal</footer>"""
    assert read("a.html", page) == [Document("a.html", "Ada\n\nZoë met Ada in Turin.\n\nOne\n\nTwo", "Ada")]


def test_markdown(read):
    source = "---\ndate: 1\n---\n# Ada\n**Ada** met\n[Bo](http://x).\n\n```\ncode\n```\n- One\n- Two\n"
    assert read("a.md", source) == [Document("a.md", "Ada\n\nAda met Bo.\n\nOne\n\nTwo", "Ada")]


def test_word(read, tmp_path):
    file = docx.Document()
    file.add_heading("Ada", 1)
    file.add_paragraph("Ada met ").add_run("Bo.")
    file.add_table(1, 1).cell(0, 0).text = "A cell"
    file.save(tmp_path / "a.docx")
    assert read("a.docx") == [Document("a.docx", "Ada\n\nAda met Bo.\n\nA cell", "Ada")]


def test_word_notes_follow_the_body(read, tmp_path):
    file = docx.Document()
    file.add_paragraph("Ada met Bo.")
    for kind, text in (("endnote", "Bo left."), ("footnote", "In Turin.")):
        separator = f'<w:{kind} w:type="separator"><w:p><w:r><w:separator/></w:r></w:p></w:{kind}>'
        note = f"<w:{kind}><w:p><w:r><w:{kind}Ref/></w:r><w:r><w:t>{text}</w:t></w:r></w:p></w:{kind}>"
        xml = f"<w:{kind}s {nsdecls('w')}>{separator}{note}</w:{kind}s>".encode()
        part = Part(PackURI(f"/word/{kind}s.xml"), getattr(CONTENT_TYPE, f"WML_{kind.upper()}S"), xml)
        file.part.relate_to(part, getattr(RELATIONSHIP_TYPE, f"{kind.upper()}S"))
    file.save(tmp_path / "a.docx")
    assert read("a.docx") == [Document("a.docx", "Ada met Bo.\n\nIn Turin.\n\nBo left.")]


def test_pdf(read, tmp_path):
    def entries(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer = PdfWriter()
    page = writer.add_blank_page(200, 200)
    writer.write(tmp_path / "scan.pdf")
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page.update(entries(Resources=entries(Font=entries(F=font))))
    (content := ContentStream(None, writer)).set_data(
        b"BT /F 12 Tf 14 TL 9 99 Td (Ada vis-) Tj T* (ited Bo.) Tj T* (1) Tj ET"
    )
    page.replace_contents(content)
    writer.write(tmp_path / "a.pdf")
    assert read("") == [
        Document("a.pdf", "Ada visited Bo."),
        Skipped("scan.pdf", "the PDF has no text, only images. Run OCR on it first."),
    ]


def test_docbin(read):
    doc = spacy.blank("en")("Ada  met Bo.")
    doc.ents = [Span(doc, 3, 4, "PERSON", kb_id="q2")]
    expected = Document("a.spacy:1", "Ada  met Bo.", marks=(Mark(9, 11, "q2", "PERSON"),))
    assert read("a.spacy", DocBin(docs=[doc]).to_bytes()) == [expected]
