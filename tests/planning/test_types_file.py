import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.planning.types_file import load_types
from tests.support.parts import ROOT

SAMPLE = ROOT / "tests/formats/types-v1.toml"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "types.toml"


def test_a_file_adds_a_type_and_overrides_only_the_given_fields_of_a_built_in():
    triage, arithmetic = load_types(SAMPLE)
    assert (triage.name, triage.labels, triage.k) == ("triage", ("billing", "café", "other"), 3)
    assert arithmetic == BUILT_IN_TYPES["arithmetic"].model_copy(update={"k": 4})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(path, encoding):
    path.write_text(SAMPLE.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert load_types(path) == load_types(SAMPLE)


def test_accents_that_were_saved_apart_from_their_letters_read_the_same(path):
    path.write_text(SAMPLE.read_text(encoding="utf-8").replace("é", "e\u0301"), encoding="utf-8")
    assert load_types(path) == load_types(SAMPLE)


@pytest.mark.parametrize("pool", ["pools/open.csv", r"pools\open.csv"])
def test_a_pool_is_found_beside_the_file(path, pool):
    (path.parent / "pools").mkdir()
    (path.parent / "pools/open.csv").touch()
    path.write_text(f"[types.open]\npool = '{pool}'", encoding="utf-8")
    assert load_types(path)[0].pool == path.parent / "pools/open.csv"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[types.open]\n\nk = = 3", "not valid TOML.*line 3"),
        ("# ours\nversion = 2", "line 2, version: .*upgrade"),
        ("", "holds no type"),
        ("[type.open]", "line 1, type: unknown key"),
        ("[[types]]\nname = 'a'", r"line 1, types: .*\[types.NAME\]"),
        ("[types]\nrefund = 'money back'", r"line 2, types.refund: .*\[types.NAME\]"),
        ("\n[types.refund]\nk = 2", "line 2, types.refund: description is missing"),
        ("[types.Refund]\ndescription = 'x'", "line 1, types.Refund: a name is a lower-case"),
        ("[types.open]\nk = 99", "line 2, types.open.k: 99 should be less than or equal to 32"),
        ("[types.open]\nk = true", "line 2, types.open.k: True should be a valid integer"),
        ("[types.open]\nformat = 'text'", "line 2, types.open.format: unknown.*answer_format"),
        ("[types.open]\nanswer_format = 'bool'", "line 2, .*'bool' should be .*'yes-no'"),
        ("[types.open]\nanswer_format = 'label'", "line 1, types.open: .*two different labels"),
        ("[types.open]\nlabels = 'a, b'", "line 2, types.open.labels: .*a list of strings"),
        ("[types.open]\nlabels = [\n'a',\n2,\n]", "line 2, types.open.labels: 2 should be"),
        ("[types.open]\npool = 'gone.csv'", "line 2, types.open.pool: there is no file .*gone"),
        ("[types.open]\npool = 3", "line 2, types.open.pool: 3 should be a file's path"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 1_000_001, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_reported_with_its_place(path, text, expected):
    path.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"types.toml.*{expected}"):
        load_types(path)


def test_all_mistakes_are_reported_at_once(path):
    path.write_text("[types.open]\nk = -1\nhue = 1\n[types.new]", encoding="utf-8")
    with pytest.raises(InputError) as raised:
        load_types(path)
    lines = [mistake.split(", ")[1] for mistake in str(raised.value).splitlines()]
    assert sorted(lines) == ["line 2", "line 3", "line 4"]
