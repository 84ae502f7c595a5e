"""The `aurora` command. Each subcommand's module imports its heavy parts only when it runs."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from aurora_cot.cli import terminal
from aurora_cot.core.errors import AuroraError, InputError

# The name of a command: its module, and its line in `aurora --help`.
_COMMANDS = {
    "ask": ("ask", "Answer one question."),
    "resume": ("resume", "Go on with a paused, stopped or failed run."),
    "check": ("check", "Check an answer, or a file of them, claim by claim."),
    "extract": ("extract", "Fill a spreadsheet from documents, with a quote behind each cell."),
    "batch": ("batch", "Answer a file of questions."),
    "eval": ("evaluate", "Measure accuracy and cost on questions with known answers."),
    "feedback": ("feedback", "Print people's verdicts as examples to calibrate on."),
    "forget": ("forget", "Remove a thread, a folder's index, or all stored text."),
    "serve": ("serve", "Serve the web page and an OpenAI-compatible API."),
    "prepare": ("prepare", "Download, index and build ahead of the first question."),
    "demos": ("demos", "See and change the pools that demonstrations come from."),
    "engine": ("engine", "See or stop the server that keeps the embedded model loaded."),
}

_NO_TELEMETRY = {"HF_HUB_DISABLE_TELEMETRY": "1"}


class _Aurora(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{_COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(50_000)  # loading the libraries makes many objects and no garbage
        os.environ.update(_NO_TELEMETRY)
        os.environ.setdefault("AURORA_ENGINE_IDLE", "600")  # commands share a warm server
        debug = os.environ.get("AURORA_DEBUG", "") not in ("", "0")
        try:
            with terminal.attached(debug):
                outcome = super().invoke(ctx)
                sys.stdout.flush()  # so that a closed pipe or a full disk is met here
                return outcome
        except KeyboardInterrupt:
            from aurora_cot.cli.running import stop

            stop()
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if debug:
                raise
            terminal.say(f"Error: {_sentence(error)}")
            terminal.drop_unwritable_output()
            ctx.exit(2 if isinstance(error, InputError) else 1)


def _sentence(error: Exception) -> str:
    if isinstance(error, AuroraError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    detail = " ".join(str(error).split())[:300].rstrip(".")
    return f"Unexpected {type(error).__name__} ({detail}); set AURORA_DEBUG=1 to see where."


@click.group(cls=_Aurora, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="aurora-cot", prog_name="aurora")
def main() -> None:
    """Answers that you can check, at a cost that you can see."""
