"""Every command, with its help and its flags.

The function that does a command's work is imported only when it runs, so no `--help` waits for
LangGraph.
"""

import pkgutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click
from click import Argument

from aurora_cot.cli import flags
from aurora_cot.cli.flags import FILE, JSON, NEW_FILE, SETUP, TABLE, TYPES, option
from aurora_cot.core.errors import InputError

COMMANDS = click.Group()


def command(
    name: str, work: str, text: str, *params: click.Parameter, under: click.Group = COMMANDS
) -> None:
    """`work` is "module:function". The first line of `text` stands in the list of commands."""

    def run(**given: Any) -> None:
        pkgutil.resolve_name(f"{__package__}.{work}")(**given)

    summary = text.partition("\n")[0]
    under.add_command(click.Command(name, None, run, list(params), text, short_help=summary))


def group(name: str, text: str) -> click.Group:
    COMMANDS.add_command(made := click.Group(name, help=text, short_help=text))
    return made


def _question(context: click.Context, parameter: click.Parameter, question: str) -> str:
    if question == "-":
        question = sys.stdin.read().strip()
    if not question.strip():
        raise InputError('The question is empty; try aurora ask "What is 12 times 4?".')
    return question


command(
    "ask",
    "ask:ask",
    """Answer one question.

    With - the QUESTION is read from standard input. Each step is shown as it finishes, and on a
    terminal you are asked to confirm the question's type first.""",
    Argument(["question"], callback=_question),
    option("-y|--yes", "Accept the proposed type without asking."),
    option("--pause", "Stop at the proposed type and print the thread's id."),
    flags.INSTRUCTIONS,
    flags.DOCUMENTS,
    JSON,
    *SETUP,
)
command(
    "resume",
    "ask:resume",
    """Go on with a paused, stopped or failed run.

    The run keeps its own model, sources and settings, and no finished step is paid for again.
    A finished run's result is printed.""",
    Argument(["thread_id"], metavar="ID"),
    option("--type TYPE", "Correct the proposed type.", "question_type"),
    option("--accept", "Give the answer that waits for a review."),
    option("--correct ANSWER", "Give this answer in its place."),
    option("--reject", "Withhold it."),
    JSON,
    option("--base-url URL", "Needed only if the run's held a key."),
    option("--escalate-base-url URL", "Likewise."),
    option("--extra-body JSON", "Likewise."),
    option("--source SOURCE", "Likewise; repeatable.", "sources", multiple=True),
)
command(
    "check",
    "check:check",
    """Check an answer, or a file of them, claim by claim.

    With - the ANSWER is read from standard input. It is checked against each --document and
    --source, or with neither, against the model's own answers to the --question. The exit code
    is 0 if every claim is supported, 3 if one is not, 2 for bad input, and 1 if the check could
    not be made.""",
    Argument(["answer"], required=False),
    option("--question TEXT", "What the answer replies to."),
    option("--document FILE", "A file to check against; repeatable.", type=FILE, multiple=True),
    option("--file FILE", "A table of answers, with their questions and documents.", type=FILE),
    JSON,
    *TABLE,
    *SETUP,
)
command(
    "extract",
    "extract:extract",
    """Fill a spreadsheet from documents, with a quote behind each cell.

    The same fields, named with --field or --response-format, are filled from each file and folder
    in PATH, a row a file. Run again, it does only new or changed files.""",
    Argument(
        ["paths"], metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
    ),
    option(
        "-o|--output FILE",
        "Where the rows go: an .xlsx, .csv or .jsonl file.",
        type=NEW_FILE,
        required=True,
    ),
    option(
        '--field "NAME (KIND): MEANING"',
        "A column to fill; repeatable. KIND, if given, is text, number, date, yes/no, list, "
        "or labels such as lease|sale.",
        multiple=True,
    ),
    flags.INSTRUCTIONS,
    *flags.RUNNER,
    *SETUP,
)
command(
    "batch",
    "batch:batch",
    """Answer a file of questions.

    FILE is CSV, TSV, xlsx, JSON, JSON Lines, or text with one question a line. However a batch
    ends, the same command goes on from there.""",
    Argument(["file"], type=FILE),
    option(
        "-o|--output FILE",
        "Where the results go: a .jsonl or .csv file.",
        type=NEW_FILE,
        required=True,
    ),
    *flags.BATCH,
)

SCORING = (
    option(
        "--grader MODEL | FILE.py:NAME",
        "A chat model or a function that says whether an answer is right.",
    ),
    option("--grader-base-url URL", "The grading model's address."),
    option(
        "--report FILE",
        "The HTML file to write; by default report.html in the run's folder.",
        type=NEW_FILE,
    ),
    option("--json", "Print the figures as JSON.", "as_json"),
    option("--calibrate", "Fit confidence to the results, and store the fit."),
    option(
        "--max-error 0..1",
        "Calibrate, and find the --min-confidence at which at most this share is wrong.",
        type=float,
    ),
    option("--probability 0..1", "How sure that must be; 0.9 by default.", type=float),
    option("--reread", "Read a saved run's rationales and vote again."),
)
"""The flags of `eval` that apply to a saved run too."""

command(
    "eval",
    "evaluate:evaluate",
    """Measure accuracy and cost on questions with known answers.

    FILE is a table of questions and answers, or a published benchmark. However a run ends, the
    same command goes on from there. Given the folders of saved runs instead, it scores and
    compares them without calling a model.""",
    Argument(
        ["paths"],
        metavar="FILE | RUN...",
        nargs=-1,
        required=True,
        type=click.Path(exists=True, path_type=Path),
    ),
    option(
        "-m|--method NAME[:SETTING=VALUE,...]",
        "plain, zero-shot, zero-shot-cot, auto-cot, self-prompting, gem-cot, critic, "
        "verify-and-edit, mcr, self-consistency, maths-demonstrations, paper or auto; repeatable. "
        "By default, the preset.",
        multiple=True,
    ),
    option(
        "--split all|tune|report",
        "All questions, or one of two fixed halves.",
        type=click.Choice(["all", "tune", "report"]),
        default="all",
    ),
    option("--limit N", "A seeded subset of this size.", type=flags.POSITIVE),
    option("--seed N", "Which subset --limit takes.", default=0),
    option(
        "-o|--output DIRECTORY",
        "The folder to save the run in; by default one under AURORA_HOME.",
        type=click.Path(file_okay=False, path_type=Path),
    ),
    *SCORING,
    *flags.BATCH,
)
command(
    "feedback",
    "feedback:print_feedback",
    """Print people's verdicts as examples to calibrate on.

    They come from the web page and from reviews at the terminal, as JSON Lines that
    `aurora eval` reads.""",
)
command(
    "forget",
    "forget:forget",
    """Remove a thread, a folder's index, or all stored text.

    ID is a thread or a stored run. The threads that were asked of FOLDER go with its index, and
    its own files are never touched.""",
    Argument(["targets"], metavar="[ID|FOLDER]...", nargs=-1),
    option(
        "--all",
        "Remove every thread, stored run, review, index, added pool and evaluation.",
        "everything",
    ),
    option("-y|--yes", "With --all, do not ask first."),
)
command(
    "serve",
    "serve:serve",
    """Serve the web page and an OpenAI-compatible API.

    With AURORA_API_KEY set, both need that key.""",
    option("--port N", "The port of both.", type=click.IntRange(0, 65535), default=7860),
    option("--host HOST", "Beyond loopback needs AURORA_API_KEY.", default="127.0.0.1"),
    option(
        "--engine NAME",
        "A further model that callers may pick, named as for --model; repeatable.",
        multiple=True,
    ),
    option(
        "--plain",
        "Also offer aurora-plain: the model with no sources or check, for a front end's titles.",
    ),
    *SETUP,
)
command(
    "prepare",
    "curating:prepare",
    """Download, index and build ahead of the first question.

    Give it the flags that you will ask with. With --type it builds that type's demonstrations
    only.""",
    *SETUP,
)

_demos = partial(
    command, under=group("demos", "See and change the pools that demonstrations come from.")
)
_POOL = Argument(["type_name"], metavar="TYPE"), Argument(["pool"], required=False)

_demos("list", "demos:list_pools", "List each type's pools.", TYPES)
_demos(
    "show",
    "demos:show",
    "Print a type's questions, or those of one added POOL.",
    *_POOL,
    JSON,
    TYPES,
)
_demos(
    "remove",
    "demos:remove",
    "Delete a type's built demonstrations, and its added POOL if named.",
    *_POOL,
    TYPES,
)
_demos(
    "rebuild",
    "curating:rebuild",
    "Build demonstrations afresh and print them: every type's, or those of --type.",
    *SETUP,
)
_demos(
    "import",
    "curating:import_table",
    """Add the questions in FILE to the pool of --type.

    A question with no answer is put to the model, and kept only if its samples agree.""",
    Argument(["file"], type=FILE),
    *TABLE,
    *SETUP,
)
_demos(
    "write",
    "curating:write",
    """Have the model write questions for the pool of --type.

    It works from the documents of a --source folder, or else from the type's description.""",
    option("--count N", "How many to add.", "wanted", type=click.IntRange(1, 1000), default=20),
    *SETUP,
)
_demos(
    "grow",
    "curating:grow",
    "Add the stored runs that are marked Agree to their types' pools.",
    option("--type TYPE", "Grow only this type's pool.", "type_name"),
    option("--dry-run", "Print what would be added, and add nothing."),
    TYPES,
)

_engine = partial(
    command, under=group("engine", "See or stop the server that keeps the embedded model loaded.")
)
_engine("status", "engine:status", "Say what is loaded, on which engine, and for how long.")
_engine("stop", "engine:stop", "End it now. A command that is using it fails, and can be resumed.")
