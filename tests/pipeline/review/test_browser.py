import sqlite3
import threading
from contextlib import closing

from playwright.sync_api import expect
from werkzeug import Response
from werkzeug.serving import make_server

from kb.store import read_decisions
from pipeline.report.file import write_report
from tests.results import listed


def test_review_from_the_keyboard(page, server, database):
    problems, requests = [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{server.url}/facts")
    expect(page.locator("mark.head").first).to_have_text("<img src=x onerror=alert(1)>'\"&")

    page.keyboard.type("ajrru")
    expect(page.locator("#message")).to_contain_text("Undecided again: firm2")
    assert read_decisions(database) == [("a/b?c#d", "runs", "hub", "accept"), ("firm1", "supplies", "hub", "reject")]
    page.keyboard.type("kau")
    expect(page.locator("#message")).to_contain_text("Rejected: firm1")

    page.keyboard.type("/firm3\n")
    expect(page.locator("h1")).to_contain_text("firm3")
    page.wait_for_selector(".current")
    page.keyboard.press("o")
    expect(page.locator("h1")).to_have_text("Fact")
    page.wait_for_selector(".current")
    page.keyboard.press("u")
    expect(page.locator("#reject-count")).to_have_text("0")
    assert "firm1 supplies hub" in listed(database)

    page.goto(write_report(database.parent).as_uri())
    assert page.locator("svg rect").first.bounding_box()["height"] > 0
    assert not problems
    assert all(url.startswith((server.url, "file:")) for url in requests)


def test_the_sample_turns_its_pages_and_its_decisions_can_be_moved(page, server, database, tmp_path):
    page.goto(f"{server.url}/sample")
    page.keyboard.type("aaar" * 5)
    expect(page.locator("#accept-count")).to_have_text("15")
    expect(page.locator("[data-verdict='']")).to_have_count(20)
    expect(page.locator("#estimate")).to_contain_text("15 of 20")
    page.get_by_role("button", name="Accept").first.click()
    expect(page.locator("#estimate")).to_contain_text("16 of 21")

    with page.expect_download() as download:
        page.get_by_text("Export").click()
    download.value.save_as(saved := tmp_path / "decisions.csv")
    decisions = read_decisions(database)
    page.keyboard.press("u")
    expect(page.locator("#accept-count")).to_have_text("15")
    page.set_input_files("#file", saved)
    expect(page.locator("#message")).to_have_text("Decisions imported: 21.")
    assert read_decisions(database) == decisions


def test_a_card_shows_only_what_is_saved(page, server, database):
    page.goto(server.url)
    decided = page.locator("[data-verdict=reject]")
    with closing(sqlite3.connect(database)) as writer:
        writer.execute("DELETE FROM skipped")
        page.keyboard.type("rr")
        expect(page.locator("#message")).to_contain_text("Saving")
        expect(decided).to_have_count(0)
    expect(decided).to_have_count(2)
    server.kill()
    server.wait()
    page.keyboard.press("r")
    expect(page.locator("#message")).to_contain_text("Not saved")
    assert decided.count() == len(read_decisions(database)) == 2


def test_a_page_of_another_site_gets_nothing(page, server, database):
    site = make_server("127.0.0.1", 0, Response("<p>Another site", mimetype="text/html"), threaded=True)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    try:
        page.goto(f"http://127.0.0.1:{site.port}")
        outcomes = page.evaluate(
            """url => {
                const body = '{"head_id": "firm0", "relation": "supplies", "tail_id": "hub", "verdict": "reject"}';
                const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {src: url}));
                return Promise.allSettled([
                    fetch(url + "/facts"),
                    fetch(url + "/decide", {method: "POST", mode: "no-cors", body}),
                    new Promise(loaded => frame.onload = loaded),
                ]).then(all => all.map(one => one.status));
            }""",
            server.url,
        )
    finally:
        site.shutdown()
    assert outcomes[:2] == ["rejected", "rejected"]
    assert "firm" not in page.frames[1].content()
    assert read_decisions(database) == []
