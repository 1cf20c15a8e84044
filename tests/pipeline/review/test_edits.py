"""Merging, parting and wording statements in a browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from kb.review import reject
from kb.store import read_decisions, read_edits
from pipeline.review import statement_trial
from pipeline.verify.answers import Answers
from tests.results import found, listed, store

MARKUP = "<img src=x onerror=alert(1)>'\"&"
RUN = {
    "facts": [
        found("new:fh supplies q", 0.9, "[Its] mill supplies {Quayle}."),
        found("new:fh supplies r", 0.8, "[FH] sells to {Rook}."),
        found("z supplies s", 0.7, "[Foxholm] supplies {Stannard}."),
    ],
    "given": ["z supplies q", "z supplies s"],
    "names": {"new:fh": f"FH {MARKUP}", "z": "Foxholm|Foxholm Inc|Fox Mills|FOXHOLM"},
}


@pytest.fixture
def database(tmp_path):
    return store(tmp_path / "kb.sqlite", **RUN, summary={"statements": {"supplies": ["{head} supplies {tail}."]}})


@pytest.fixture
def url(serve, database):
    return serve(database).url


@pytest.fixture
def checks(monkeypatch):
    """What a verifier is asked that agrees wherever the passage has the statement's second word."""
    asked = []

    def answer(_, checks):
        asked.extend(checks)
        log_odds = np.array([4.0 if statement.split()[1] in passage else -4.0 for passage, statement in checks])
        return Answers(log_odds, np.zeros((len(checks), 1)))

    statement_trial._log_odds.cache_clear()
    monkeypatch.setattr(statement_trial, "verifier_of", lambda *_: "words")
    monkeypatch.setattr("pipeline.verify.runtime.answer", answer)
    return asked


def merge_in(page, url):
    page.goto(f"{url}/entity?id=new:fh")
    page.get_by_text("Merge with another entity").click()
    page.fill("[name=other]", "foxholm")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Merge").dblclick()
    expect(page.locator("#message")).to_contain_text(f"Merged “FH {MARKUP}” into “Foxholm”.")


def test_merge_undo_and_part_on_a_narrow_screen(page, url, database):
    problems = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    page.set_viewport_size({"width": 360, "height": 640})
    merge_in(page, url)
    expect(page.locator("h1")).to_have_text("Foxholm")
    assert listed(database) == ["z supplies r"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.keyboard.press("u")
    expect(page.locator("#message")).to_contain_text("are apart again")
    assert listed(database) == ["new:fh supplies q", "new:fh supplies r"]

    merge_in(page, url)
    page.locator("#spellings li", has_text="merged by you").get_by_text("Part").dblclick(delay=150)
    expect(page.locator("#message")).to_contain_text("are apart again")
    assert read_edits(database) == []
    assert not problems


def test_a_spelling_is_parted_for_the_next_run_and_taken_back(page, url, database):
    page.goto(f"{url}/entity?id=z")
    expect(page.locator("#spellings li", has_text="Part")).to_have_text(["Fox Mills Part", "Foxholm Inc Part"])
    page.locator("#spellings li", has_text="Foxholm Inc").get_by_text("Part").click()
    expect(page.locator("#message")).to_have_text("The next run will make “Foxholm Inc” an entity of its own.")
    page.get_by_role("link", name="Edits").click()
    expect(page.locator("#entity-edits")).to_contain_text("Foxholm Inc parted from Foxholm from the next run on")
    page.get_by_text("Take back").click()
    expect(page.locator("#entity-edits")).to_contain_text("None yet")
    expect(page.locator("#message")).to_contain_text("may again take")
    page.keyboard.press("u")
    expect(page.locator("#entity-edits")).to_contain_text("parted from")


def test_a_merge_that_a_run_has_learnt_is_parted_by_the_next(page, url, database):
    merge_in(page, url)
    store(database, [found("z supplies r")], names={"z": f"Foxholm|FH {MARKUP}"})
    page.get_by_role("button", name="Part").first.click()
    expect(page.locator("#message")).to_contain_text("The next run will part")
    expect(page.locator(".note")).to_contain_text("taken back the merge of new:fh")


def test_a_merge_tells_of_a_given_fact_that_was_rejected_under_the_other_name(page, url, database):
    reject(database, "new:fh", "supplies", "q")
    merge_in(page, url)
    expect(page.locator("#message")).to_contain_text("rejected under the other name: 1.")


def test_a_tab_from_before_a_merge_changes_nothing(page, url, database):
    stale, stale_merge = page.context.new_page(), page.context.new_page()
    stale.goto(f"{url}/facts")
    stale_merge.goto(f"{url}/merge?id=new:fh&other=q")
    merge_in(page, url)
    stale.keyboard.press("r")
    expect(stale.locator("#message")).to_contain_text("merged meanwhile")
    stale_merge.get_by_role("button", name="Merge").click()
    expect(stale_merge.locator("#message")).to_contain_text("may have been merged")
    assert (read_decisions(database), [edit.target for edit in read_edits(database)]) == ([], ["z"])


def test_a_statement_is_tried_saved_and_undone(page, url, database, checks):
    reject(database, "new:fh", "supplies", "q")
    page.goto(f"{url}/edits")
    page.get_by_role("link", name="supplies").click()
    scores = page.locator("#trial b")
    expect(scores).to_have_text(["0.98", "0.98", "0.02"])
    expect(page.locator("#trial h3")).to_contain_text(["Given facts", "Facts that you rejected", "New facts"])
    assert ("Its mill supplies Quayle.", "it supplies Quayle.") in checks

    page.locator("textarea").clear()
    page.keyboard.type("{head} sells ur {tail} " + MARKUP)  # u and r are also keys of the page
    page.keyboard.press("Control+Enter")
    expect(scores).to_have_text(["0.02", "0.02", "0.98"])
    expect(page.locator("#trial")).to_contain_text(MARKUP)
    assert read_edits(database) == []
    page.get_by_text("Save for the next run").click()
    expect(page.locator("#message")).to_contain_text("will use your saved statement")
    assert [edit.target for edit in read_edits(database)] == ["{head} sells ur {tail} " + MARKUP]

    page.fill("textarea", "{head} sells.")
    page.get_by_role("button", name="Try").click()
    expect(page.locator(".problem")).to_contain_text("lacks {head} or {tail}")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("textarea")).to_have_value("{head} supplies {tail}.")
    assert read_edits(database) == []


def test_without_a_verifier_the_page_says_so_and_two_tabs_do_not_overwrite(page, url, database):
    other = page.context.new_page()
    for tab, text in ((page, "{head} leads {tail}."), (other, "{head} heads {tail}.")):
        tab.goto(f"{url}/statement?relation=runs")
        tab.fill("textarea", text)
    expect(page.locator(".note")).to_contain_text("learnt without a verifier")
    expect(page.get_by_role("button", name="Try")).to_have_count(0)
    for tab, message in ((page, "your saved statement"), (other, "changed elsewhere meanwhile")):
        tab.get_by_text("Save for the next run").click()
        expect(tab.locator("#message")).to_contain_text(message)
    expect(other.locator("textarea")).to_have_value("{head} heads {tail}.")
    assert [edit.target for edit in read_edits(database)] == ["{head} leads {tail}."]
