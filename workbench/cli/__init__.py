"""The command line. Heavy libraries load only when a command runs, and Qt only for windows and pictures."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from learners.support import Refusal, in_words
from workbench.cli.output import prepare_streams, silence, tell
from workbench.cli.quoting import without_single_quotes
from workbench.cli.spelling import as_flag

REFUSED = 2
INTERRUPTED = 130
COMMANDS = {
    "inspect": "show how a table is read: its columns, their kinds and any notes",
    "fit": "grow and prune a tree, and print its figures and rules",
    "evaluate": "estimate the error of a tree or an ensemble by resampling",
    "predict": "score a table with a saved study",
    "segments": "rank a saved study's leaves by their rate, or try them on a new table",
    "refresh": "put a saved study's tree on a new table, and recount it",
    "export": "write a saved study's tree as rules, code, a picture or a report",
}


def _parser(command: str | None) -> argparse.ArgumentParser:
    if command:
        parser = argparse.ArgumentParser(
            f"secateur {command}", description=COMMANDS[command].capitalize() + "."
        )
    else:
        listing = "\n".join(f"  {name:<9} {summary}" for name, summary in COMMANDS.items())
        parser = argparse.ArgumentParser(
            "secateur",
            usage="secateur [FILE] [--target COL] [options]\n       secateur COMMAND ...",
            description="Grow a decision tree and prune it by hand. With no command, opens the workbench.",
            epilog=f"commands, which need no display (see secateur COMMAND --help):\n{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    module = import_module(f"workbench.cli.{command or 'window'}")
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words and words[0] in COMMANDS else None
    prepare_streams()
    try:
        arguments = _parser(command).parse_args(without_single_quotes(words) if os.name == "nt" else words)
        status = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        silence(sys.stdout)  # every command writes its files before its results
        return 0
    except (Refusal, OSError) as refusal:
        tell(f"secateur: {in_words(refusal, as_flag)}")
        return REFUSED
    except MemoryError:
        tell("secateur: There is not enough memory for this. Try a sample of the rows.")
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return int(status)
