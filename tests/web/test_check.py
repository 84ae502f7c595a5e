import httpx
import pytest

pytestmark = pytest.mark.slow

LEASE = {"text": "The lease can be ended with 60 days of notice. The deposit is $900.", "id": "L7"}


@pytest.fixture
def check(serve_api):
    url = f"{serve_api()}/v1/check"
    return lambda **body: httpx.post(url, json=body, timeout=60)


def test_an_answer_is_checked_against_its_documents_without_the_model(check, puppet):
    answer = "The deposit is $900. There is also a $50,000 termination cost."
    result = check(answer=answer, documents=[LEASE]).json()
    first, second = result["answer_claims"]
    assert (first["verdict"], first["passage"]["id"]) == ("supported", "L7")
    assert (second["verdict"], result["grounded"]) == ("unsupported", False)
    assert not puppet.requests


def test_without_documents_the_models_own_answers_decide(check):
    result = check(answer="It is 13.", question="What is 6 + 6?").json()
    assert [claim["verdict"] for claim in result["answer_claims"]] == ["contradicted"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"documents": [LEASE]}, "answer: Field required"),
        ({"answer": " ", "documents": [LEASE]}, "is empty"),
        ({"answer": "It is $900."}, "Give the documents"),
        ({"answer": "It is $900.", "context": "x"}, "context: Extra inputs"),
    ],
)
def test_a_bad_request_is_explained(check, body, message):
    reply = check(**body)
    assert reply.status_code == 400
    assert message in reply.json()["error"]["message"]
