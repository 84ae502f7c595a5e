"""A dropped connection, a restart, a second tab and a reload lose nothing, in Chromium."""

import json
import threading

import pytest
from playwright.sync_api import expect

from tests.support.command_line import wait_until
from tests.support.puppet import says
from tests.web.page.site import ask, button, download, question, shows

pytestmark = pytest.mark.slow


@pytest.fixture
def slow(puppet):
    """Calls about slow things wait until this is set."""
    go = threading.Event()
    puppet.fault = lambda call: "slow" in call.prompt and not go.wait(60)
    yield go
    go.set()


def test_the_page_catches_up_after_being_offline_and_a_repeated_press_asks_once(site, slow, puppet):
    page = site.visit()
    page.context.set_offline(True)
    ask(page, "Six slow snails and six?", status=None)
    button(page, "Ask").click()
    shows(page, "#connection", "Cannot reach the server")
    page.context.set_offline(False)
    shows(page, "#status", "Reading the question")

    page.context.set_offline(True)
    slow.set()
    shows(page, "#connection", "Cannot reach the server")
    page.context.set_offline(False)
    shows(page, ".headline", "12")
    expect(page.locator("#connection")).to_be_empty()
    assert len(puppet.asked["identify"]) == 1


def test_after_a_restart_a_stored_run_goes_on_and_another_can_be_asked_again(site, slow, puppet):
    stored = site.visit()
    private = stored.context.new_page()
    private.goto(site.url)
    ask(private, "Five and seven dingoes?")
    stored.get_by_label("Store data").check()
    ask(stored, "Six slow snails and six?", "Reading the question")
    wait_until(lambda: site.holds("snails"))
    site.stop()
    site.start()
    slow.set()
    shows(stored, ".headline", "12")
    shows(stored, "#kept", "This run is stored")

    private.reload()
    shows(private, "#gone", "Five and seven dingoes?")
    assert len(puppet.asked["revise"]) == 10
    assert not site.holds("dingoes")
    button(private, "Ask again").click()
    shows(private, ".headline", "12")


def test_what_one_tab_does_holds_in_the_other_and_through_a_restart(site):
    first = site.visit()
    first.get_by_label("Store data").check()
    ask(first, "Six and six numbats?")
    second = first.context.new_page()
    second.goto(first.url)
    site.stop()
    button(second, "Disagree").click()
    shows(second, "#connection", "Cannot reach the server")
    site.start()
    second.get_by_label("The right answer").fill("13")
    button(second, "Add to feedback").click()
    expect(first.get_by_label("The right answer")).to_have_value("13")
    button(first, "Disagree").click()
    assert json.loads(download(first, "JSON"))["correction"] == "13"

    second.get_by_role("link", name="Stored runs").click()
    second.once("dialog", lambda dialog: dialog.accept())
    second.get_by_role("button", name="Delete").click()
    shows(first, "#gone", "This run is gone")
    second.go_back()
    shows(second, "#gone", "This run is gone")
    assert not site.holds("numbats")


def test_after_a_restart_with_a_key_the_page_asks_for_it_and_goes_on(site, puppet):
    def sign_in(key):
        page.get_by_label("This server's key").fill(key)
        page.keyboard.press("Enter")

    site.key = "sesame"
    page = site.visit()
    sign_in("sesame")
    ask(page, "Six and six?")
    site.stop()
    site.start()
    puppet.script(sample=says(13), revise=says(13))
    ask(page, "Six and seven?", status=None)
    sign_in("barley")
    shows(page, "#sign-in", "That is not the key")
    shows(page, "#asked", "Six and six?")
    sign_in("sesame")
    shows(page, "#asked", "Six and seven?")
    shows(page, ".headline", "13")


def test_each_tab_keeps_its_own_run_and_leaving_one_does_not_stop_it(site, slow, puppet):
    for step in ("sample", "revise"):
        puppet.script(**{step: lambda prompt: says(12 if "slow" in prompt else 13)[0]})
    first = site.visit()
    ask(first, "Six slow snails and six?", "Reading the question")
    second = first.context.new_page()
    second.goto(site.url)
    ask(second, "Six and seven?", "Answer: 13")
    shows(second, "#others", "Six slow snails")

    first.get_by_role("link", name="Ask").click()
    button(first, "Coin").click()
    first.get_by_role("link", name="Six and seven?").click()
    first.reload()
    shows(first, "#asked", "Six and seven?")
    first.get_by_role("link", name="Six slow snails").click()
    slow.set()
    shows(first, ".headline", "12")
    shows(first, "#asked", "Six slow snails and six?")
    assert "coin" in question(first).input_value()
    expect(second.locator("#others")).to_have_count(0)
    shows(second, ".headline", "13")


def test_unticking_just_after_a_press_holds_although_the_run_ends_before_the_news(site, puppet):
    page, held = site.visit(), []
    page.get_by_label("Store data").check()
    page.route("**/page/runs", lambda route: held.append((route, route.fetch())))
    ask(page, "Six and six potoroos?", status=None)
    page.get_by_label("Store data").uncheck()
    wait_until(lambda: page.wait_for_timeout(50) or len(puppet.asked["revise"]) == 5)
    assert held[0][0].request.post_data_json["keep"]
    held[0][0].fulfill(response=held[0][1])
    shows(page, "#kept", "Not stored")
    wait_until(lambda: not site.holds("potoroos"))
