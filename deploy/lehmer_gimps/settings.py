"""prime.ini, in which AutoPrimeNet keeps its settings and the identity of the computer."""
import configparser
import io
import re
from dataclasses import dataclass
from pathlib import Path

from . import Failure
from .program import Machine

INI = "prime.ini"

# PrimeNet's numbers for the kinds of work.
WORK = {"double-check": "101", "prp": "150", "prp-double-check": "155", "world-record": "152",
        "100m-digits": "153", "p-1": "4"}


@dataclass(frozen=True)
class Settings:
    user: str
    computer: str
    work: str  # PrimeNet's number
    results_file: str  # the first worker's
    is_leaving: bool


def _parser() -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str  # type: ignore[assignment,method-assign]  # memory is not Memory
    return parser


def _checked(what: str, name: str) -> str:
    # AutoPrimeNet stops at a longer name, and its ini file cannot hold the rest.
    if not 0 < len(name) <= 20 or not name.isprintable() or "%" in name or name != name.strip():
        raise Failure(f"{name!r} will not do for {what}: it takes 1 to 20 printable characters, "
                      "with no % and no blank at either end")
    return name


def new_ini(user: str, computer: str, work: str, machine: Machine) -> str:
    card, count = machine.cards[0], len(machine.cards)
    ini = _parser()
    ini["PrimeNet"] = {
        "username": _checked("--user", user),
        "ComputerID": _checked("--computer", computer),
        # Left alone, AutoPrimeNet would describe the CPU.
        "CpuBrand": re.sub(r"[^\w ./()+-]", " ", card.name, flags=re.ASCII)[:64],
        "CpuSpeed": str(card.megahertz),
        "memory": str(card.memory_mib),
        "Memory": str(card.memory_mib * 9 // 10),  # for stage 2 of P-1
    }
    if work == "p-1":  # which the other mode refuses; this one has a single work file
        ini["PrimeNet"].update(cudalucas="True", num_cache=str(count), WorkPreference=WORK[work])
    else:
        ini["PrimeNet"].update(prpll="True", CertWork="True", NumWorkers=str(count))
        for section in [f"Worker #{n + 1}" for n in range(count)] if count > 1 else ["PrimeNet"]:
            ini.read_dict({section: {"WorkPreference": WORK[work]}})
    # Or it would register the computer under the name of the mode's own program.
    ini["Internals"] = {"program": f"lehmer {machine.version}"}
    text = io.StringIO()
    ini.write(text)
    return text.getvalue()


def _results_file(section: configparser.SectionProxy) -> str:
    if section.getboolean("prpll", False):
        return "results-0.txt"
    files = section.get("workfile", "worktodo.txt"), section.get("resultsfile", "results.txt")
    if ("cudalucas" in section and section.get("NumWorkers", "1") == "1" and "directory" not in section
            and files == ("worktodo.txt", "results.txt")):
        return "results.txt"
    raise ValueError("it is for neither --prpll, nor --cudalucas with the usual files in this folder")


def parse_ini(text: str) -> Settings:
    ini = _parser()
    try:
        ini.read_string(text, INI)
        if not ini.has_section("PrimeNet"):
            raise ValueError("it has no section [PrimeNet]")
        section = ini["PrimeNet"]
        first = "PrimeNet" if section.get("NumWorkers", "1") == "1" else "Worker #1"
        return Settings(section.get("username", ""), section.get("ComputerID", ""),
                        ini.get(first, "WorkPreference", fallback=""), _results_file(section),
                        section.getboolean("QuitGIMPS", fallback=False))
    except (configparser.Error, ValueError) as cause:
        raise Failure(f"cannot use {INI}: {cause}") from cause


def read_ini(folder: Path) -> Settings:
    if not (folder / INI).exists():
        raise Failure(f"{folder} has no {INI}: run `lehmer-gimps setup` for it first")
    return parse_ini((folder / INI).read_text(encoding="utf-8", errors="replace"))
