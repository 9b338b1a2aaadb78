"""lehmer-gimps setup. It writes nothing until every check has passed."""
import platform
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from . import Failure, autoprimenet
from .own_files import check_replaceable, write_own, write_whole
from .program import Lehmer
from .services import service_files
from .settings import INI, WORK, Settings, new_ini, parse_ini, read_ini


@dataclass(frozen=True)
class Wishes:
    user: str | None
    computer: str | None
    work: str | None


def _check_agreement(wishes: Wishes, settings: Settings) -> None:
    """An edit of the file would not reach the server, and another mode would strand the work."""
    for wished, stored, flag in [(wishes.user, settings.user, "--username"),
                                 (wishes.computer, settings.computer, "--hostname"),
                                 (wishes.work and WORK[wishes.work], settings.work, "--workpref")]:
        if wished is not None and wished.casefold() != stored.casefold():
            raise Failure(f"the folder's {INI} has {stored!r}, not {wished!r}. Use a new folder, or "
                          f"start AutoPrimeNet once with {flag} {shlex.quote(wished)}")


def set_up(folder: Path, lehmer: Lehmer, wishes: Wishes, source: str) -> None:
    is_new = not (folder / INI).exists()
    if is_new and wishes.user is None:
        raise Failure("a new folder needs --user: your ID at mersenne.org, or ANONYMOUS")
    machine = lehmer.machine()

    if is_new:
        computer = platform.node()[:20] if wishes.computer is None else wishes.computer
        ini = new_ini(wishes.user or "", computer, wishes.work or "double-check", machine)
        settings = parse_ini(ini)
    else:
        settings = read_ini(folder)
        _check_agreement(wishes, settings)
        ini = new_ini("ANONYMOUS", "trial", "double-check", machine)  # the user's might send mail

    files = {}
    if sys.platform == "linux":
        files = {name: text.encode() for name, text in service_files(folder, lehmer.path).items()}
    for name in [*files, autoprimenet.COPY]:
        check_replaceable(folder / name)
    code = autoprimenet.fetch(source)
    files[autoprimenet.COPY] = autoprimenet.proven_copy(code, ini, lehmer.sample_result())

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # whoever reads an ID can report under it
    for name, content in files.items():
        write_own(folder / name, content)
    if is_new:
        write_whole(folder / INI, ini.encode())

    print(f"{autoprimenet.COPY} passed its trial: it sends lehmer's results.")
    if is_new:
        print(f"GIMPS will know this machine as {settings.user}/{settings.computer}: "
              f"{machine.cards[0].name}. Cards: {len(machine.cards)}. "
              f"Work: {wishes.work or 'double-check'}.")
    else:
        print(f"{INI} stays as it is.")
    print(f"To start: lehmer-gimps run {shlex.quote(str(folder))}")
