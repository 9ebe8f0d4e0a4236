"""Each file of cases/ holds one command line, then its exit code and all that it prints, as text and as JSON.

To add a case, write a file with only its first line. `./run golden` rewrites the rest of every file.
"""

import os
import shlex
from pathlib import Path

import pytest

from checkout import ROOT, gpuatlas

CASES = sorted(Path(__file__).with_name("cases").glob("*.txt"))


def transcript(command):
    parts = []
    for line in (command, f"{command} --json"):
        done = gpuatlas(*shlex.split(line)[2:], cwd=ROOT / "tests", input="")
        parts.append(f"{line}\n{done.stdout}{done.stderr}[exit {done.returncode}]\n")
    return "\n".join(parts).replace(f"{ROOT}/", "")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_command_prints_what_is_recorded(case):
    printed = transcript(case.read_text().splitlines()[0])
    if os.environ.get("GPUATLAS_REFRESH_GOLDEN"):
        case.write_text(printed)
    assert printed == case.read_text()


def test_every_command_has_a_case():
    listed = gpuatlas("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = {line.split()[0] for line in listed.splitlines()}
    assert commands == {case.read_text().split()[2] for case in CASES}
