"""Where the tests written in Python find things, and how they run programs."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GPUATLAS_PROGRAM", ROOT / "build/release/gpuatlas"))
FATBINS = ROOT / "tests/cases/fatbins"


def tool(release: str, name: str) -> Path:
    return ROOT / "build/toolkits" / release / "bin" / name


def gpuatlas(*words: object, **options) -> subprocess.CompletedProcess[str]:
    """Runs the command with the tools of CUDA 13.0 and no GPU, whatever this machine has."""
    tools = f"{tool('13.0', 'ptxas').parent}:{tool('13.5', 'nvdisasm').parent}"
    settings = {"GPUATLAS_TOOL_PATH": tools, "GPUATLAS_TARGET": "none"}
    return run(PROGRAM, *words, exits=(0, 1, 2, 3), env=settings, **options)


def run(*words: object, exits: tuple[int, ...] = (0,), **options) -> subprocess.CompletedProcess[str]:
    """Fails, showing the output, on any other exit code. `env` adds to the environment."""
    options["env"] = os.environ | {name: str(value) for name, value in options.get("env", {}).items()}
    done = subprocess.run(
        [str(word) for word in words], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode in exits, f"{words} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done
