"""Presses Tab in real shells."""

import os
import pty
import select
import subprocess

import pytest

from checkout import FATBINS, PROGRAM, run

CASES = {
    "wher": "where",
    "help insp": "help inspect",
    "check --req": "check --require-native",
    "check --on H100 libm": "check --on H100 libmine.so",
    "probe --forms=libm": "probe --forms=libmine.so",
    "fit --on mi300x": "fit --on MI300X",
    "fit --on=MI325": "fit --on=MI325X",
    "check a.so --on T4,MI325": "check a.so --on T4,MI325X",
    "archs 8.0 --to cm": "archs 8.0 --to cmake",
    "list --json dev": "list --json devices",
    "completion z": "completion zsh",
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "libmine.so").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}:{os.environ['PATH']}")
    return tmp_path


def read_until(terminal, marker):
    seen = b""
    while marker not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


@pytest.mark.parametrize(
    "shell, set_up",
    [
        ("bash --norc", "source <(gpuatlas completion bash)"),
        ("zsh -f", "bindkey -e; autoload -U compinit; compinit -u; source <(gpuatlas completion zsh)"),
        (
            "zsh -f",
            "bindkey -e; gpuatlas completion zsh > _gpuatlas; fpath+=~; autoload -U compinit; compinit -u",
        ),
    ],
)
def test_tab(home, shell, set_up):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        ["setsid", "-c", *shell.split()], stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        try:
            os.write(ours, f"{set_up}; PS1=ready$((6*7))\n".encode())
            for typed in CASES:
                read_until(ours, b"ready42")
                # Ctrl-A and Ctrl-E wrap the completed line in a command that saves it.
                os.write(
                    ours, f"gpuatlas {typed}\t\x01echo \x05 >> lines; PS1=; echo ready$((6*7))\n".encode()
                )
            read_until(ours, b"ready42")
        finally:
            process.kill()
    assert (home / "lines").read_text().splitlines() == [f"gpuatlas {line}" for line in CASES.values()]


@pytest.mark.parametrize("typed", CASES)
def test_fish(home, typed):
    script = "gpuatlas completion fish | source; complete --do-complete $argv[1]"
    offered = run("fish", "--no-config", "-c", script, f"gpuatlas {typed}").stdout
    assert [line.split("\t")[0] for line in offered.splitlines()] == [CASES[typed].split()[-1]]


def test_every_offered_gpu_is_one_that_commands_take():
    names = [line.split("\t")[0] for line in run(PROGRAM, "__complete", "show", "").stdout.splitlines()]
    assert len(names) > 300
    for start in range(0, len(names), 100):
        run(
            PROGRAM,
            "check",
            FATBINS / "sass80.fatbin",
            "--on",
            ",".join(names[start : start + 100]),
            exits=(0, 1, 3),
        )


def test_an_unknown_shell_is_refused():
    assert "bash, zsh or fish" in run(PROGRAM, "completion", "csh", exits=(2,)).stderr
