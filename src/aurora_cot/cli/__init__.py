"""The `aurora` command, and how it reports a failure. `commands.py` lists its subcommands."""

import gc
import os
import sys
from typing import Any

import click

from aurora_cot.cli import terminal
from aurora_cot.cli.commands import COMMANDS
from aurora_cot.core.errors import AuroraError, InputError


class _Aurora(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # as declared, where click would sort them

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(50_000)  # loading the libraries makes many objects and no garbage
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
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


@click.group(
    cls=_Aurora,
    commands=COMMANDS.commands,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="aurora-cot", prog_name="aurora")
def main() -> None:
    """Answers that you can check, at a cost that you can see."""
