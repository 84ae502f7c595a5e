import httpx
import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("path", ["/", "/v1/models", "/config"])
def test_with_a_key_everything_needs_it(serve_api, path):
    url = serve_api("sesame") + path
    assert httpx.get(url).status_code == 401
    assert httpx.get(url, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert httpx.get(url, headers={"Authorization": "Bearer sesame"}).status_code != 401


def test_a_browser_signs_in_once_and_never_holds_the_key(serve_api):
    with httpx.Client(base_url=serve_api("sésame"), follow_redirects=True) as browser:
        assert "not the key" in browser.post("/sign-in", data={"key": "sesame"}).text
        assert browser.post("/sign-in", data={"key": "sésame"}).json() == "the page"
        assert "same" not in str(browser.cookies)
        assert browser.get("/sign-in").json() == "the page"


def test_with_no_key_the_sign_in_leads_to_the_page(serve_api):
    assert httpx.get(f"{serve_api()}/sign-in", follow_redirects=True).json() == "the page"


@pytest.mark.parametrize(
    "headers",
    [{"Host": "rebound.example"}, {"Origin": "https://other.example"}, {"Origin": "null"}],
)
def test_another_sites_page_cannot_use_a_keyless_server(serve_api, headers):
    url = serve_api()
    assert httpx.get(f"{url}/v1/models", headers={"Origin": url}).status_code == 200
    assert httpx.get(f"{url}/v1/models", headers=headers).status_code == 403


def test_a_body_of_undeclared_length_is_bounded_too(serve_api):
    reply = httpx.post(f"{serve_api()}/v1/chat/completions", content=iter([b" " * 2**19] * 3))
    assert reply.status_code == 413
