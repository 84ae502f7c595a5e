import click
import pytest

from aurora_cot.cli import flags, given
from aurora_cot.core.errors import InputError


@click.command(params=list(flags.SETUP))
def probe(**values):
    return given.setup_of(values)


def setup_of(*arguments):
    return probe(list(map(str, arguments)), standalone_mode=False)


def test_only_what_was_given_is_set():
    assert setup_of().settings.model_fields_set == set()
    settings = setup_of("--no-guess", "--temperature", "0", "--set", "stop-early=true").settings
    assert settings.model_dump(exclude_unset=True) == {
        "guess": False,
        "temperature": 0,
        "stop_early": True,
    }


def test_there_is_no_source_unless_one_is_named():
    assert not setup_of().deps().sources


def test_a_flag_overrules_the_environment(monkeypatch):
    monkeypatch.setenv("AURORA_MODEL", "openai:usual")
    monkeypatch.setenv("AURORA_SOURCE", "my docs, none,")
    assert (setup_of().model, setup_of().sources) == ("openai:usual", ("my docs", "none"))
    setup = setup_of("--model", "local", "--source", "a,b")
    assert (setup.model, setup.sources) == ("local", ("a,b",))


def test_prompts_and_extra_fields_reach_the_setup(tmp_path):
    prompts = tmp_path / "prompts.toml"
    prompts.write_text('retrieve = "Facts on {question}"', encoding="utf-8")
    setup = setup_of("--prompts", prompts, "--extra-body", '{"top_p": 0.5}')
    assert (setup.prompts, setup.extra_body) == (
        {"retrieve": "Facts on {question}"},
        {"top_p": 0.5},
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--samples", "0"], "--samples 0: .*greater than or equal to 1"),
        (["--temperature", "nan"], "--temperature nan"),
        (["--preset", "fast"], "--preset fast: .*'paper' or 'auto'"),
        (["--type", "maths"], "Unknown question type 'maths'.*arithmetic"),
        (["--set", "colour=red"], "the names are: preset"),
        (["--set", "k=many"], "--set k=many"),
        (["--extra-body", "[1]"], "takes a JSON object"),
        (["--extra-body", "{top_p: 1}"], "takes a JSON object"),
    ],
)
def test_a_bad_value_is_refused_by_its_flag_s_name(arguments, expected):
    with pytest.raises(InputError, match=expected):
        setup_of(*arguments)


def test_a_response_format_is_read_from_its_file_or_refused_by_name(tmp_path):
    file = tmp_path / "schema.json"
    file.write_text('{"type": "object"}', encoding="utf-8-sig")
    assert setup_of("--response-format", file).response_format == {"type": "object"}
    file.write_text("{type: object}", encoding="utf-8")
    with pytest.raises(InputError, match=r"schema\.json: .*line 1"):
        setup_of("--response-format", file)
