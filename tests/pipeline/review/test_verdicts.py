"""In a browser, a verdict lands on the fact that the curator meant, and stays."""

import pytest
from playwright.sync_api import expect

from kb.review import accept, reject
from kb.store import read_decisions
from pipeline.review.app import create_app
from tests.results import found, listed, store

FIRMS = "/facts?relation=supplies"


@pytest.fixture
def url(serve, database):
    return serve(database).url


def card(page, head):
    return page.locator(".fact", has=page.locator("h2").get_by_text(head, exact=True))


def verdicts(database):
    return {head: verdict for head, _, _, verdict in read_decisions(database)}


def press(page, keys, then):
    page.keyboard.type(keys)
    expect(page.locator("#message")).to_contain_text(then)


def test_back_returns_to_the_fact_that_was_opened(page, url, database):
    page.goto(url + FIRMS)
    page.keyboard.type("j" * 12 + "o")
    page.wait_for_url("**/fact?*")
    page.go_back()
    expect(card(page, "firm12").and_(page.locator(".current"))).to_be_in_viewport()
    press(page, "r", then="Rejected")
    assert verdicts(database) == {"firm12": "reject"}


def test_keys_follow_scrolling_and_the_focus(page, url, database):
    page.goto(url + FIRMS)
    card(page, "firm9").evaluate("card => scrollBy(0, card.getBoundingClientRect().top)")
    press(page, "r", then="Rejected")
    card(page, "firm15").locator(".open").focus()
    page.keyboard.press("Tab")
    press(page, "a", then="Accepted")
    assert verdicts(database) == {"firm9": "reject", "firm16": "accept"}


def test_typing_sets_the_filter_and_back_matches_controls_to_the_list(page, url, database):
    page.goto(f"{url}/facts")
    page.focus("#relation")
    page.keyboard.press("p")
    page.wait_for_url("**/facts?relation=partner_of")
    expect(page.locator(".fact")).to_have_count(0)
    expect(page.locator("#relation")).to_be_focused()
    page.fill("[type=search]", "firm3")
    page.keyboard.press("Enter")
    page.wait_for_url("**/facts?q=firm3")
    page.go_back()
    expect(page.locator("#relation")).to_have_value("partner_of")
    expect(page.locator("[type=search]")).to_have_value("")
    page.evaluate("history.back()")
    expect(page.locator(".fact")).to_have_count(20)
    expect(page.locator("#relation")).to_have_value("")
    assert verdicts(database) == {}


def test_undo_in_a_second_tab_restores_the_first_tabs_verdict(page, url, database):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(url + FIRMS)
    press(page, "a", then="Accepted")
    expect(card(other, "firm0")).to_have_attribute("data-verdict", "accept")
    press(other, "r", then="Rejected")
    expect(card(page, "firm0")).to_have_attribute("data-verdict", "reject")
    press(other, "u", then="Accepted")
    assert verdicts(database) == {"firm0": "accept"}


def test_a_verdict_given_elsewhere_is_neither_overwritten_nor_undone_unawares(page, url, database):
    page.goto(url + FIRMS)
    accept(database, "firm0", "supplies", "hub")
    press(page, "r", then="accepted elsewhere")
    expect(card(page, "firm0")).to_have_attribute("data-verdict", "accept")
    press(page, "uja", then="Accepted: firm1")
    reject(database, "firm1", "supplies", "hub")
    press(page, "u", then="Not undone")
    assert verdicts(database) == {"firm0": "accept", "firm1": "reject"}


def test_pressing_a_button_twice_counts_once(page, url, database):
    page.goto(url + FIRMS)
    card(page, "firm0").get_by_text("Accept").dblclick()
    card(page, "firm1").get_by_text("Accept").click()
    page.keyboard.press("Space")
    press(page, "jr", then="Rejected: firm2")
    assert verdicts(database) == {"firm0": "accept", "firm1": "accept", "firm2": "reject"}
    card(page, "firm0").get_by_text("Clear").dblclick()
    expect(page.locator("#accept-count")).to_have_text("1")


def test_undo_after_a_page_turn_brings_the_fact_back(page, url, database):
    page.goto(url)
    last = page.locator(".fact h2 bdi:first-child").nth(38).inner_text()
    press(page, "a" * 20 + "ur", then="Rejected")
    assert [head for head, verdict in verdicts(database).items() if verdict == "reject"] == [last]
    assert len(verdicts(database)) == 20
    expect(page.locator(".fact")).to_have_count(21)


def test_a_key_after_the_last_card_changes_nothing(page, url, database):
    page.goto(f"{url}/facts?q=firm7")
    press(page, "a", then="Accepted")
    press(page, "r", then="the last fact")
    assert verdicts(database) == {"firm7": "accept"}
    press(page, "kr", then="Rejected")


def test_a_failure_stays_marked_until_its_fact_is_saved(page, url, database):
    page.goto(url + FIRMS)
    page.route("**/decide", lambda route: route.fulfill(status=400, body="The disk is full."), times=1)
    press(page, "ra", then="Accepted: firm1")
    expect(card(page, "firm0").locator(".failure")).to_have_text("Not saved. The disk is full.")
    expect(page.locator("#failures")).to_contain_text("firm0")
    press(page, "kkr", then="Rejected: firm0")
    expect(page.get_by_text("Not saved")).to_have_count(0)


def test_undo_never_reaches_another_workdir_on_the_same_port(page, serve, database, tmp_path):
    server = serve(database)
    page.goto(server.url + FIRMS)
    press(page, "akr", then="Rejected")
    other = store(tmp_path / "other.sqlite", [found("firm0 supplies hub")])
    server.app = create_app(other)
    press(page, "u", then="Reload")
    page.reload()
    press(page, "u", then="Nothing to undo")
    assert verdicts(other) == {}


def test_the_sample_counts_a_verdict_from_a_facts_page_and_none_from_before_a_run(page, url, database):
    page.goto(f"{url}/sample")
    page.keyboard.press("o")
    page.wait_for_url("**/fact?*")
    expect(page.locator(".score")).to_have_count(0)
    press(page, "a", then="Accepted")
    page.go_back()
    expect(page.locator("#estimate")).to_contain_text("1 of 1.")
    store(database, [found(f"firm{n} supplies hub") for n in range(3)])
    page.keyboard.type("a")
    expect(page.locator("#estimate")).to_contain_text("A new run")
    page.reload()
    expect(page.locator("#estimate")).to_contain_text("No estimate")


def test_skipped_facts_leave_the_queue_until_previous(page, url):
    page.goto(url)
    first = page.locator(".fact h2").first.inner_text()
    page.keyboard.type("s" + "a" * 19)
    expect(page.locator("#total")).to_have_text("27 undecided facts, of which you skipped 1.")
    assert first not in page.locator(".fact h2").all_inner_texts()
    page.wait_for_url("**/?skipped=*")
    page.keyboard.press("p")
    page.wait_for_url(f"{url}/")
    assert first in page.locator(".fact h2").all_inner_texts()


def test_a_narrow_screen_shows_next_and_whole_names(page, url):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"{url}/facts")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    button, footer = (page.locator(part).bounding_box() for part in ("#next", "footer"))
    assert button["y"] + button["height"] <= footer["y"]
    for address in ("/report", "/entity?id=firm1"):
        page.goto(url + address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("dd bdi").evaluate("name => name.getClientRects().length") == 1


def test_a_fact_is_corrected_by_selecting_words_and_that_is_undone(page, serve, database):
    store(database, [found("new:rivers supplies hub", sentence="{Hub} is run by 3 [Rivers].")])
    page.goto(f"{serve(database).url}/facts")
    page.keyboard.press("c")
    page.get_by_label("Swap").check()
    page.select_option(".correction select", "run_by")
    page.locator("mark.head").evaluate(
        "mark => getSelection().setBaseAndExtent(mark.previousSibling, ' is run by '.length, mark, 1)"
    )
    page.get_by_role("button", name="Tail").click()
    page.get_by_text("Save", exact=True).dblclick()
    expect(page.locator(".current mark")).to_have_text(["Hub", "3 Rivers"])
    assert listed(database, columns="head, relation, tail, sentence") == ["hub run_by 3 Rivers Hub is run by 3 Rivers."]
    card(page, "3 Rivers").focus()
    press(page, "u", then="Undecided again")
    expect(page.locator(".fact")).to_have_count(1)
    assert verdicts(database) == {}
