import io
import json

import lxml.html
import pandas as pd
import pytest

from kb.review import import_decisions, reject
from kb.store import connect, read_decisions
from pipeline.review.app import create_app
from tests.results import found, store

DECISION = {"head_id": "firm0", "relation": "supplies", "tail_id": "hub", "verdict": "reject"}


@pytest.fixture
def client(database):
    return create_app(database).test_client()


@pytest.fixture
def token(client):
    return {"X-Token": read(client, "/").xpath("//meta[@name='token']/@content")[0]}


def read(client, address):
    response = client.get(address)
    assert response.status_code == 200, response.text
    return lxml.html.fromstring(response.text)


def heads(client, address):
    """On this page and the following ones."""
    page = read(client, address)
    own = [json.loads(decision)["head_id"] for decision in page.xpath("//@data-decision")]
    return own + [head for more in page.xpath("//a[@id='next']/@href") for head in heads(client, more)]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("/facts", ["a/b?c#d", *(f"firm{n}" for n in range(41))]),
        ("/facts?relation=runs", ["a/b?c#d"]),
        ("/facts?status=doubtful", [f"firm{n}" for n in range(41, 45)]),
        ("/facts?q=zoe+o'neil&status=given", ["zoe"]),
        ("/facts?q=CHIEF&status=given", ["zoe"]),
        ("/facts?q=hub&relation=supplies", [f"firm{n}" for n in range(41)]),
        ("/facts?q=firm4", ["firm4"]),
        ("/facts?q=irm4", ["firm4", "firm40"]),
        ("/facts?q=%25", []),
        ("/facts?q=c%2B%2B%00", []),
        ("/facts?after=99999999999999999999999", []),
        ("/entity?id=firm1", ["firm1"]),
    ],
)
def test_search_filters_and_paging(client, address, expected):
    assert heads(client, address) == expected


def test_every_link_leads_to_a_page(client):
    pages = [read(client, address) for address in ("/", "/sample", "/facts", "/entity?id=firm1")]
    for address in {link for page in pages for link in page.xpath("//@href | //@src")}:
        assert address.startswith("/")
        with client.get(address) as response:
            assert response.status_code == 200, address


def test_an_entity_lists_its_neighbours_but_not_rejected_ones(client, database):
    neighbours = "//dd//bdi/text()"
    assert read(client, "/entity?id=firm1").xpath(neighbours) == ["Zoë O’Neil"]
    reject(database, "zoe", "runs", "firm1")
    assert read(client, "/entity?id=firm1").xpath(neighbours) == []


def test_pages_follow_a_new_run_and_keep_showing_decided_facts(client, database, token):
    assert client.post("/decide", json={"decision": DECISION}, headers=token).json["counts"] == {"reject": 1}
    store(database, [found("later runs hub")])
    assert heads(client, "/facts?q=later") == ["later"]
    assert read(client, "/sample").xpath("//mark/text()") == ["later", "hub"]
    assert read(client, "/facts?status=rejected").xpath("//mark/text()") == ["firm0", "hub"]


def test_a_run_with_no_facts(client, database):
    store(database)
    assert [heads(client, address) for address in ("/", "/sample", "/facts?q=a")] == [[], [], []]


@pytest.mark.parametrize("address", ["/entity?id=<b>", "/entity", "/fact?head=a&relation=b&tail=c", "/facts?status=x"])
def test_a_wrong_address_is_explained(client, address):
    response = client.get(address)
    assert response.status_code in (400, 404)
    assert "&lt;b&gt;" in response.text or "<b>" not in address


@pytest.mark.parametrize(
    "body", [[], {}, DECISION | {"verdict": "maybe"}, DECISION | {"head_id": 1}, DECISION | {"tail": "\ud800"}]
)
def test_a_malformed_decision_is_refused(client, database, token, body):
    assert client.post("/decide", json={"decision": body}, headers=token).status_code == 400
    assert read_decisions(database) == []


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Token": ""},
        {"X-Token": "é"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.test", "Origin": "http://other.test"},
    ],
)
def test_another_site_cannot_decide(client, database, token, headers):
    assert client.post("/decide", json={"decision": DECISION}, headers=token | headers).status_code in (400, 403)
    assert read_decisions(database) == []


@pytest.mark.parametrize("headers", [{"Host": "other.test"}, {"Sec-Fetch-Site": "cross-site"}, {"Origin": "null"}])
@pytest.mark.parametrize("address", ["/facts", "/decisions.csv", "/nowhere"])
def test_another_site_cannot_read(client, token, headers, address):
    response = client.get(address, headers=headers)
    assert response.status_code in (400, 403)
    assert token["X-Token"] not in response.text


def test_a_bad_upload_is_blamed_by_its_own_name(client, token):
    file = io.BytesIO(b"head,relation,tail,verdict\na,runs,b,perhaps\n"), "../mine.csv"
    response = client.post("/import", data={"file": file}, headers=token)
    assert (response.status_code, response.text[:20]) == (400, "../mine.csv, line 2:")


def texts(page, path):
    return [" ".join(element.text_content().split()) for element in page.xpath(path)]


def test_a_card_gives_its_reasons_and_context_in_words(client, database):
    pattern = "path: HEAD ↑ ‹nsubj› deliv- (+2.0); text: to TAIL (+0.5); the verifier"
    facts = [
        found("ann supplies bo", 0.9, "[She] delivers to {Bo}.", pattern),
        found("cy supplies di", 0.8, "[cy] delivered {di} nails.", "path: HEAD ↑ ‹nsubj› deliv-"),
        found("ed supplies flo", 0.99, pattern="between: HEAD sells"),
    ]
    contexts = pd.DataFrame({"sentence_id": [2], "title": "Trade", "before": "Ann is a smith. ", "after": " Bo pays."})
    summary = {"statements": {"supplies": ["{head} sells to {tail}."]}}
    store(database, facts, ["cy supplies di", "ed supplies flo"], summary=summary, contexts=contexts)
    page = read(client, "/facts")
    assert texts(page, "//blockquote") == ["Ann is a smith. She [ann] delivers to Bo. Bo pays. Trade"]
    assert texts(page, "//ul[contains(@class, 'reasons')]/li") == [
        "Checked against “ann sells to bo.”, which the verifier agrees with.",
        "Carried by “delivers to”.",
        "Worded like the given fact cy supplies di.",
        "1 sentence",
    ]
    with connect(database, write=True) as connection:
        connection.exec_driver_sql("DROP TABLE contexts")
    assert texts(read(client, "/facts"), "//blockquote") == ["She [ann] delivers to Bo. doc"]


@pytest.mark.parametrize("status", ["new", "rejected"])
def test_a_list_has_totals_and_turns_both_ways(client, database, status):
    for n in range(41 * (status == "rejected")):
        reject(database, f"firm{n}", "supplies", "hub")
    page, totals = read(client, f"/facts?relation=supplies&status={status}"), []
    for way in ("next", "next", "previous", "previous"):
        page = read(client, page.xpath(f"//a[@id='{way}']/@href")[0])
        totals += texts(page, "//p[contains(@class, 'pager')]/span")
    assert totals == [f"{span} of 41 {status} facts" for span in ("21 to 40", "41 to 41", "21 to 40", "1 to 20")]
    assert not page.xpath("//a[@id='previous']")


def test_all_of_an_entitys_given_facts_can_be_reached(client, database):
    store(database, given=[f"firm{n} supplies hub" for n in range(230)])
    (address,) = read(client, "/entity?id=hub").xpath("//a[. = 'All 230']/@href")
    first = read(client, address)
    pages = first, read(client, first.xpath("//a[@id='next']/@href")[0])
    assert len({name for page in pages for name in texts(page, "//*[@class='chip']//bdi")}) == 230


def test_a_symmetric_fact_shows_the_sentences_of_its_mirror(client, database):
    store(database, [found("a partner_of b")], ["b partner_of a"])
    page = read(client, "/fact?head=b&relation=partner_of&tail=a")
    assert [texts(page, f"//mark[@class='{end}']") for end in ("head", "tail")] == [["b"], ["a"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("darwin", ["Charles Darwin cd · 3 facts", "Darwin city · 0 facts"]),
        ("Darwin, CHARLES", ["Charles Darwin cd · 3 facts"]),
        ("gas", ["Charles Darwin as “Gas” · cd · 3 facts"]),
        ("lee", ["Lee l1 · 1 fact such as Lee runs x", "Lee l2 · 1 fact such as Lee runs y"]),
    ],
)
def test_search_ranks_whole_words_and_tells_matches_apart(client, database, query, expected):
    names = {"city": "Darwin", "cd": "Charles Darwin|Gas", "ism": "Darwinism", "l1": "Lee", "l2": "Lee"}
    store(database, given=["cd runs a", "cd runs b", "cd runs c", "l1 runs x", "l2 runs y"], names=names)
    assert texts(read(client, f"/facts?q={query}"), "//ul[@class='matches']/li") == expected


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_fact_imported_by_names_keeps_its_sentence_and_links(client, database, tmp_path, verdict):
    (path := tmp_path / "in.csv").write_text(f"head,relation,tail,verdict\nFIRM0,supplies,The Hub,{verdict}\n")
    import_decisions(database, path)
    page = read(client, f"/facts?status={verdict}ed")
    assert texts(page, "//blockquote/span") == ["They say firm0 supplies hub."]
    assert [client.get(link).status_code for link in page.xpath("//article//@href")] == [200] * 3
