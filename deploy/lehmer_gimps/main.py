"""The command line."""
import argparse
import os
import sys
from pathlib import Path

from . import Failure
from .autoprimenet import SOURCE
from .leave import leave
from .program import Lehmer
from .run import run
from .settings import WORK
from .setup import Wishes, set_up


def make_parser(default_program: Path) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lehmer-gimps",
        description="Works for GIMPS with lehmer and AutoPrimeNet, which talks to the server.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, text: str, epilog: str | None = None) -> argparse.ArgumentParser:
        one = commands.add_parser(name, help=text, description=text, epilog=epilog)
        one.add_argument("folder", type=Path, help="where the work and its files are kept")
        one.add_argument("--program", type=Path, default=default_program, metavar="FILE",
                         help="lehmer (default: the one beside this script)")
        return one

    setup = command("setup", "Prepare a folder, or update its copy of AutoPrimeNet.")
    setup.add_argument("--user", help="your ID at mersenne.org, or ANONYMOUS")
    setup.add_argument("--computer", help="what GIMPS calls this machine (default: its host name)")
    setup.add_argument("--work", choices=WORK, help="what to ask for (default: double-check)")
    setup.add_argument("--autoprimenet", default=SOURCE, metavar="FILE_OR_URL",
                       help="autoprimenet.py (default: %(default)s)")
    command("run", "Run both programs until Ctrl-C.", "Flags after -- go to lehmer.")
    command("leave", "Send the results and proofs, and give back the other assignments.").add_argument(
        "--abandon", action="store_true", help="give back even a test that has been started")
    return parser


def main(default_program: Path) -> int:
    words = sys.argv[1:]
    split = words.index("--") if "--" in words and words[0] == "run" else len(words)
    given = make_parser(default_program).parse_args(words[:split])
    # Not resolved: a link such as /opt/lehmer outlasts the version that it points to.
    folder, lehmer = Path(os.path.abspath(given.folder)), Lehmer(Path(os.path.abspath(given.program)))
    try:
        if given.command == "run":
            return run(folder, lehmer, words[split + 1:])
        if given.command == "setup":
            set_up(folder, lehmer, Wishes(given.user, given.computer, given.work), given.autoprimenet)
        else:
            leave(folder, lehmer, abandon=given.abandon)
        return 0
    except (Failure, OSError) as cause:
        print(f"lehmer-gimps: {cause}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
