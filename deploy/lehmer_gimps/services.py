"""systemd's service files for a folder: one for AutoPrimeNet, and one for lehmer."""
import os
import re
import sys
from pathlib import Path

from . import Failure
from .autoprimenet import COPY

_SERVICE = """\
[Unit]
Description={description}
Wants=network-online.target
After=network-online.target nvidia-persistenced.service
StartLimitIntervalSec=0

[Service]
User={user}
WorkingDirectory={folder}
ExecStart={command}
Restart=on-failure
RestartSec=60
{more}

[Install]
WantedBy=multi-user.target
"""


def _plain(text: str) -> str:
    if not text.isprintable() or text.endswith((" ", "\\")):
        raise Failure(f"a service file cannot hold {text!r}: choose a plainer name")
    return text.replace("%", "%%")


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", _plain(text)) + '"'


def service_files(folder: Path, program: Path) -> dict[str, str]:
    def service(description: str, executable: str, flags: str, more: str) -> str:
        return _SERVICE.format(description=description, user=os.getuid(), folder=_plain(str(folder)),
                               command=f"{_quoted(executable)} {flags}", more=more)

    more = ("# A bad setting, and arithmetic that cannot be trusted, need a person.\n"
            "RestartPreventExitStatus=2 4")
    if (cards := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        more += f"\nEnvironment={_quoted(f'CUDA_VISIBLE_DEVICES={cards}')}"
    return {
        "lehmer-gimps.service": service("lehmer for GIMPS", str(program), "-d all --wait", more),
        "lehmer-autoprimenet.service": service(
            "AutoPrimeNet for lehmer", sys.executable, COPY,
            "# SIGTERM would leave its lock files behind.\nKillSignal=SIGINT")}
