import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.parts import ROOT
from tests.support.puppet import says

RETURNS = "Kettles may be returned within 45 days. The answer is 45 days."
TICKET = 'They paid twice.\n\n{"topic": "billing", "refund_wanted": true}'

SCRIPTS = {
    "1-six-steps": {"sample": says(13), "revise": "A baker's dozen is 13. The answer is 13."},
    "3-compare-methods": {"program": "```python\nprint('drawer'[::-1])\n```"},
    "4-help-desk": {
        "sample": lambda prompt: TICKET if "Triage" in prompt else RETURNS,
        "judge": "Unknown",
    },
}
SHOWN = {
    "1-six-steps": ["notes/dozen.md"],
    "2-confirm-in-your-app": ["Reply with 12"],
    "3-compare-methods": ["image/png"],
    "4-help-desk": ["'grounded': True", "unsupported", "'topic': 'billing'", "reviewer"],
}


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_runs_and_shows_what_it_is_about(path, puppet, monkeypatch):
    monkeypatch.setenv("AURORA_MODEL", "openai:scripted")
    monkeypatch.setenv("AURORA_BASE_URL", puppet.url)
    puppet.script(**SCRIPTS.get(path.stem, {}))
    notebook = NotebookClient(nbformat.read(path, as_version=4)).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = "\n".join(
        output.get("text") or "\n".join([*output.data, output.data["text/plain"]])
        for output in outputs
    )
    assert [text for text in SHOWN[path.stem] if text not in shown] == []
