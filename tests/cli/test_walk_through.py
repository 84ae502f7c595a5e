import re
import shlex
import shutil

from aurora_cot.storage.home import home
from tests.support.command_line import aurora
from tests.support.parts import ROOT
from tests.support.scripted import ScriptedServer


def reader(prompt):
    """A model that knows one fact, and only when the prompt holds it."""
    passages, _, question = prompt.rpartition("Question:")
    if "bell" in question and "QS-1586" in passages:
        return "The part number of the bell is QS-1586. The answer is QS-1586."
    return "The passages do not say. The answer is unknown."


def test_the_manual_s_commands_lead_from_a_handbook_to_a_report(tmp_path, monkeypatch):
    manual = (ROOT / "docs/question-types.md").read_text(encoding="utf-8")
    script = re.search(r"```sh\n(cd .*?)```", manual, re.DOTALL)[1]
    (_, folder), (_, *variables), *commands = map(shlex.split, script.splitlines())
    monkeypatch.chdir(shutil.copytree(ROOT / folder, tmp_path / "handbook"))
    with ScriptedServer(reader) as server:
        for variable in (
            *variables,
            "AURORA_MODEL=openai:scripted",
            f"AURORA_BASE_URL={server.url}",
        ):
            monkeypatch.setenv(*variable.split("="))
        imported, asked, _ = (aurora(*arguments).stdout for _, *arguments in commands)
    assert "imported 12 questions" in imported
    assert re.search(r"\AQS-1586.*Evidence +Grounded", asked, re.DOTALL)
    [report] = home().rglob("report.html")
    assert "policy" in report.read_text(encoding="utf-8")
