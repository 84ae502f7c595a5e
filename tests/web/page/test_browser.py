"""What a visitor can do, in Chromium."""

import itertools
import json

import pytest
from playwright.sync_api import expect

from tests.support.puppet import USUAL, says
from tests.web.page.site import PHONE, ask, button, download, drop, question, shows
from tests.web.page.visitor import reviewing

MARKUP = "<img src=/fetched> ![x](/fetched) ${fetch('/fetched')} {{value}}"
FEES = "# Fees\n\nThe deposit for a kayak is 40 euros.\n"
TYPES = 'version = 1\n[types.policy]\ndescription = "a question about our rules"\n'

pytestmark = pytest.mark.slow


def test_the_six_steps_by_keyboard_leave_nothing_behind(site, puppet, caplog):
    caplog.set_level("INFO")
    puppet.script(identify="open", sample=[*says(12, 12, 12, 12), f"{MARKUP} The answer is 7."])
    page = site.visit()
    button(page, "Step by step").press("Enter")
    shows(page, "#problem", "Type a question first")
    button(page, "Arithmetic").press("Enter")
    assert "ferry" in question(page).input_value()
    page.keyboard.insert_text(f" And quokkas? {MARKUP}")

    button(page, "Step by step").press("Enter")
    shows(page, "#status", "The type is open")
    page.get_by_role("radio", name="arithmetic").press("Space")
    shows(page, "#status", "The type is arithmetic")
    button(page, "Next: Self-construction").focus()
    for title, words in [
        ("Self-construction", MARKUP),
        ("Self-retrieval", USUAL["retrieve"]),
        ("Self-refinement", USUAL["retrieve"]),
        ("Self-revision", "Checked again"),
    ]:
        expect(button(page, f"Next: {title}")).to_be_focused()
        expect(page.locator(":focus")).to_have_css("outline-style", "solid")
        if title == "Self-revision":
            page.get_by_label("The refined knowledge").fill("Quokkas come in dozens.")
            button(page, f"Next: {title}").focus()
        page.keyboard.press("Enter")
        expect(page.get_by_role("region", name=title)).to_contain_text(words)
    assert "come in dozens" in puppet.asked["revise"][0]
    expect(button(page, "Next: Self-consistency")).to_be_focused()
    page.keyboard.press("Enter")
    shows(page, ".headline", "12")
    page.locator("#step-vote summary").press("Enter")
    expect(page.get_by_role("region", name="Self-consistency")).to_contain_text("5 of 5 was 4")
    shows(page, ".baseline", "11")

    button(page, "Agree").press("Enter")
    expect(page.locator(":focus")).to_have_attribute("aria-pressed", "true")
    result = json.loads(download(page, "JSON"))
    assert (result["question_type"], result["verdict"]) == ("arithmetic", "agree")
    assert "quokkas" in download(page, "Markdown")
    assert not site.holds("quokkas")
    assert "quokkas" not in caplog.text


def test_a_stored_run_reopens_exports_and_deletes_and_a_private_one_stays_private(site):
    page = site.visit()
    box = page.get_by_label("Store data")
    box.check()
    ask(page, f"Six and six wombats? {MARKUP}")
    shows(page, "#kept", "This run is stored")
    button(page, "Disagree").click()
    page.reload()
    expect(box).to_be_checked()
    box.uncheck()
    ask(page, "Five and seven dingoes?")

    page.get_by_role("link", name="Stored runs").click()
    assert json.loads(download(page, "Export all"))["verdict"] == "disagree"
    page.get_by_role("link", name="wombats").click()
    button(page, "Edit and ask again").click()
    expect(question(page)).to_have_value(f"Six and six wombats? {MARKUP}")
    page.reload()
    shows(page, "#asked", "wombats")
    expect(box).not_to_be_checked()
    ask(page, "Four and eight bilbies?")
    assert [site.holds(word) for word in ("wombats", "dingoes", "bilbies")] == [True, False, False]

    page.get_by_role("link", name="Stored runs").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    shows(page, "#stored", "None yet")
    assert not site.holds("wombats")


def test_a_phone_in_the_dark_shows_progress_and_drafts_and_stops(site, puppet, tmp_path):
    (tmp_path / "types.toml").write_text(TYPES, encoding="utf-8")
    site.engines["support"] = site.engines["main"].model_copy(
        update={"types_file": tmp_path / "types.toml"}
    )
    turns = itertools.count()
    puppet.fault = lambda c: c.step == "sample" and next(turns) == 4 and c.hang()
    page = site.visit(**PHONE, color_scheme="dark")
    page.get_by_label("Engine").select_option("support")
    question(page).fill(f"Six and six {'numbats' * 20}?")
    page.keyboard.press("Shift+Enter")
    shows(page, "#so-far", "4 of 4 rationales say 12")
    expect(button(page, "Ask")).to_be_hidden()
    for part in ("#keep", "#status .spinner", "#stop", "#bar"):
        expect(page.locator(part)).to_be_in_viewport()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 25)")
    page.locator("#step-identify summary").tap()
    expect(page.get_by_role("radio", name="policy")).to_be_visible()

    button(page, "Stop").tap()
    shows(page, "#status", "Stopped")
    assert puppet.hung_up.wait(30)
    button(page, "Go on").click()  # a tap so soon after Stop would be a double tap, and ignored
    shows(page, ".headline", "12")
    expect(page.get_by_role("radio", name="policy")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_corrected_type_outlasts_a_reload_and_another_preset(site):
    page = site.visit()
    ask(page, "Six and six?")
    page.locator("#step-identify summary").click()
    page.get_by_role("radio", name="open").check()
    expect(button(page, "Start again as open")).to_be_visible()
    page.reload()
    expect(page.locator("[value=open]")).to_be_checked()
    button(page, "Edit and ask again").click()
    page.get_by_role("radio", name="auto").check()
    button(page, "Ask").click()
    shows(page, "#steps", "preset auto")
    shows(page, "#step-identify", "Type: open")


def test_a_follow_up_has_its_own_address_and_shows_what_it_follows(site, puppet):
    puppet.script(restate="What is twice six?")
    page = site.visit()
    ask(page, "Six and six?")
    page.get_by_label("Follow-up question").fill("And doubled?")
    button(page, "Follow up").click()
    shows(page, "#asked", "And doubled?")
    shows(page, "#earlier", "Six and six?")
    expect(page.get_by_label("Understood as")).to_have_value("What is twice six?")
    page.go_back()
    shows(page, "#asked", "Six and six?")
    expect(page.get_by_label("Follow-up question")).to_be_empty()

    page.goto(f"{site.url}?run=gone")
    shows(page, "#gone", "This run is gone")
    shows(page, "#recent", "And doubled?")


def test_dropped_files_outlast_a_reload_and_stay_with_their_question(site, puppet):
    puppet.script(identify="open", sample="A kayak's deposit is 40 euros [1].")
    page = site.visit()
    drop(page, {"fees.md": FEES, "tool.exe": "MZ"})
    shows(page, "#files .unread", "this format is not read")
    ask(page, "What is the deposit for a kayak?", status=None)
    shows(page, "#problem", "Remove tool.exe first")
    page.keyboard.press("Escape")
    expect(page.locator("#problem")).to_be_empty()
    button(page, "Remove tool.exe").click()
    page.reload()
    page.get_by_role("radio", name="auto").check()
    button(page, "Ask").click()
    page.get_by_role("link", name="Source 1").click()
    shows(page, ":focus", "The deposit for a kayak is 40 euros.")
    shows(page, "#given", "fees.md")
    expect(page.locator("#files li")).to_have_count(0)
    expect(question(page)).to_be_empty()
    assert not site.holds("kayak")


def test_files_of_one_name_and_one_dropped_on_the_follow_up_are_all_used(site, puppet):
    puppet.respond = lambda prompt: "What is the deposit?"
    page = site.visit()
    for text in (FEES, "A paddle is 5 euros."):
        drop(page, {"fees.md": text})
    ask(page, "What is the deposit?", "Answer")
    drop(page, {"canoes.md": "A canoe is 60 euros."}, on="#follow-up textarea")
    shows(page, "#further-files", "canoes.md")
    page.get_by_label("Follow-up question").fill("And canoes?")
    button(page, "Follow up").click()
    expect(page.locator("#given .file")).to_have_text(["fees.md", "fees (2).md", "canoes.md"])


def test_a_double_click_on_run_does_not_stop_it(site, puppet):
    page = site.visit()
    question(page).fill("Six and six?")
    button(page, "Step by step").dblclick()
    shows(page, "#status", "The type is")
    puppet.fault = lambda call: call.hang()
    box = button(page, "Run to the answer").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 10, box["y"] + 10)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(button(page, "Stop")).to_be_visible()
    page.reload()
    expect(button(page, "Stop")).to_be_visible()
    assert not [url for url in site.requested if url.endswith("/stop")]


def test_a_checked_answers_claims_open_their_quotes_by_keyboard(site, puppet):
    page = site.visit(**PHONE)
    page.get_by_role("link", name="Check").press("Enter")
    with page.expect_file_chooser() as chooser:
        button(page, "Add files").press("Enter")
    chooser.value.set_files({"name": "fees.md", "mimeType": "", "buffer": FEES.encode()})
    page.get_by_label("Answer to check").fill("A kayak's deposit is 40 euros. Dogs ride free.")
    page.keyboard.press("Control+Enter")
    shows(page, ".headline", "1 of 2 claims")
    quote = page.locator(".supported blockquote")
    expect(quote).to_be_hidden()
    page.locator(".supported summary").press("Enter")
    expect(quote).to_be_visible()
    expect(quote).to_contain_text("The deposit for a kayak is 40 euros.")
    assert puppet.count == 0


def test_doubtful_answers_wait_for_review_through_a_restart(site, puppet):
    site.engines["main"] = reviewing(site.engines["main"])
    page = site.visit()
    page.get_by_label("Store data").check()
    for text in ("Six and six?", "Five and seven?"):
        ask(page, text, "Waiting for your review")
        shows(page, "#kept", "This run is stored")
    calls = puppet.count
    site.stop()
    site.start()
    page.get_by_role("link", name="Review").click()
    shows(page, "#to-review", "2")
    page.get_by_role("link", name="Six and six?").click()
    for answer, part, words in [("a dog", "#review", "a number"), ("13", ".headline", "13")]:
        page.get_by_label("The right answer").fill(answer)
        button(page, "Correct").press("Enter")
        shows(page, part, words)
    page.get_by_role("link", name="Five and seven?").click()
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_label("The right answer").fill("14")
    button(page, "Accept").click()
    shows(other, "#problem", "reviewed in another tab")
    shows(page, "#origin", "Accepted in review")
    expect(page.locator("#to-review")).to_be_hidden()
    assert puppet.count == calls


def test_the_page_asks_nothing_of_the_server_while_nothing_changes(site, puppet):
    puppet.fault = lambda call: call.hang()
    page = site.visit()
    ask(page, "Six and six?", "Reading the question")
    page.wait_for_timeout(700)
    before = len(site.requested)
    page.wait_for_timeout(1000)
    assert site.requested[before:] == []
