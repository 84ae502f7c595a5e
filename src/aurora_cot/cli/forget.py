"""`aurora forget`."""

import click

from aurora_cot.cli.terminal import is_interactive, say
from aurora_cot.core.errors import InputError

_EVERYTHING = "every thread, stored run, review, index, added pool and evaluation"


@click.command("forget")
@click.argument("targets", metavar="[ID|FOLDER]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help=f"Remove {_EVERYTHING} in the home.")
@click.option("--yes", "-y", is_flag=True, help="With --all, do not ask first.")
def command(targets: tuple[str, ...], everything: bool, yes: bool) -> None:
    """Remove stored text from the disk: the thread or stored run ID, or the index of FOLDER.

    The threads that were asked of FOLDER go with its index. Its own files are never touched.
    """
    from aurora_cot.cli import forgetting
    from aurora_cot.cli.running import run
    from aurora_cot.storage.home import home

    if everything == bool(targets):
        raise InputError("Name a thread or a folder to forget, or else give --all.")
    if not everything:
        for done in run(forgetting.forget(targets)):
            say(done)
        return
    if is_interactive() and not yes:
        click.confirm(f"Remove {_EVERYTHING} in {home()}?", abort=True, err=True)
    run(forgetting.forget_everything())
    say(f"Forgot {_EVERYTHING} in {home()}. Outputs that you saved elsewhere remain.")
