import io
import json

import lxml.html
import pytest

from kb.review import reject
from kb.store import read_decisions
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
        ("/facts?q=firm4", ["firm4", "firm40"]),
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
    neighbours = "//table[@class='neighbours']//bdi/text()"
    assert read(client, "/entity?id=firm1").xpath(neighbours) == ["Zoë O’Neil"]
    reject(database, "zoe", "runs", "firm1")
    assert read(client, "/entity?id=firm1").xpath(neighbours) == []


def test_pages_follow_a_new_run_and_keep_showing_decided_facts(client, database, token):
    assert client.post("/decide", json=DECISION, headers=token).json == {"reject": 1}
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
    assert client.post("/decide", json=body, headers=token).status_code == 400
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
    assert client.post("/decide", json=DECISION, headers=token | headers).status_code in (400, 403)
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
