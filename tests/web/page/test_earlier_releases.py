import pytest

from aurora_cot.storage.database import open_storage
from aurora_cot.web.page import privacy
from tests.promises.conftest import release, stored  # noqa: F401
from tests.web.page.visitor import Visitor, page_app


@pytest.mark.usefixtures("stored")
async def test_a_stored_run_is_listed_shown_and_downloaded(engines, monkeypatch):
    monkeypatch.setattr(privacy, "_secret", lambda request: "ada")
    async with open_storage() as storage:
        ada = await Visitor.arrive(page_app(engines, storage.store))
        [run] = await ada.stored()
        ada.id = run.id
        assert run.id in (await ada.view(run="", tab="stored"))["html"]
        assert await ada.sees(".headline, [aria-pressed=true]") == f"{run.result['answer']} Agree"
        assert run.result["rationales"][0]["text"] in (await ada.download("md")).text
