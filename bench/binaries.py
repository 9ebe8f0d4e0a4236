"""`inspect` and `check` beside cuobjdump, on a small fatbin, NVIDIA's libraries and wheels.

The libraries come from CUDA_HOME (default /usr/local/cuda). GPUATLAS_BENCH_WHEELS may name a folder of
real wheels and other packages; otherwise a wheel is packed from cuSPARSE.
GPUATLAS_BENCH_ENVIRONMENT may name a venv.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

from harness import ROOT, Bench, Command, Timing


def private_memory(command: Command) -> str:
    """The least limit on private, writable memory (thread stacks too) with which the command answers."""
    for mebibytes in (4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256):
        limited = ["prlimit", f"--data={mebibytes << 20}", "--core=0", *command]
        if subprocess.run(limited, capture_output=True, check=False).returncode in (0, 1):
            return f"under {mebibytes} MiB of private memory"
    return "over 256 MiB of private memory"


def compare_file(bench: Bench, path: Path, peer_runs: int) -> None:
    theirs = bench.time([bench.tool("13.5", "cuobjdump"), "-lelf", path], runs=peer_runs)
    for words in (["inspect"], ["inspect", "--json"], ["check", "--on", "H100", "--driver", "13.0"]):
        command: Command = [bench.program, *words, path]
        ours = bench.time(command, exits=(0, 1))
        job = f"`{' '.join(words)}` {path.name}, {path.stat().st_size / 1e6:,.3g} MB"
        note = f"{theirs.cpu_seconds / ours.cpu_seconds:,.1f}x in CPU time; {private_memory(command)}"
        bench.report(job, ours, "`cuobjdump -lelf`", theirs, note)


def compare_wheel(bench: Bench, wheel: Path) -> None:
    folder = bench.scratch / "unpacked"
    steps = [bench.time(["unzip", "-q", wheel, "-d", folder], runs=1)]
    for library in (*folder.rglob("*.so"), *folder.rglob("*.so.*"), *folder.rglob("*.dll")):
        steps.append(
            bench.time([bench.tool("13.5", "cuobjdump"), "-lelf", library], runs=1, exits=(0, 1, 255))
        )
    shutil.rmtree(folder)
    theirs = Timing(sum(step.seconds for step in steps), sum(step.cpu_seconds for step in steps))
    command: Command = [bench.program, "check", wheel, "--on", "H100"]
    ours = bench.time(command, runs=3, exits=(0, 1, 3))
    job = f"`check` {wheel.name.split('-')[0]} wheel, {wheel.stat().st_size / 1e6:,.0f} MB"
    note = f"{theirs.cpu_seconds / ours.cpu_seconds:,.1f}x in CPU time; {private_memory(command)}"
    bench.report(job, ours, "`unzip`, then `cuobjdump -lelf`", theirs, note)


def time_piped(bench: Bench, archive: Path) -> None:
    script = 'cat "$0" | "$1" check - --on H100,MI250X'
    ours = bench.time(["sh", "-c", script, archive, bench.program], runs=1, exits=(0, 1, 3))
    job = f"`check -` of {archive.name}, {archive.stat().st_size / 1e6:,.0f} MB, from a pipe"
    bench.report(job, ours, note=f"{ours.peak_bytes / 1e6:,.0f} MB resident")


def time_environment(bench: Bench, folder: Path) -> None:
    sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    ours = bench.time([bench.program, "check", folder, "--on", "RTX 5090"], runs=5, exits=(0, 1, 3))
    job = f"`check` an environment of {sum(sizes) / 1e9:.1f} GB in {len(sizes):,} files"
    bench.report(job, ours, note=f"{ours.peak_bytes / 1e6:,.0f} MB resident")


def run(bench: Bench) -> None:
    compare_file(bench, ROOT / "tests/cases/fatbins/sass86-ptx86-sass120.fatbin", peer_runs=20)
    libraries = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
    cublas, cusparse = libraries / "libcublasLt.so", libraries / "libcusparse.so"
    if cublas.exists():
        compare_file(bench, cublas, peer_runs=3)
    else:
        bench.skip("`inspect` libcublasLt.so", f"not in {libraries}")

    if folder := os.environ.get("GPUATLAS_BENCH_WHEELS"):
        for wheel in sorted(Path(folder).glob("*.whl")):
            compare_wheel(bench, wheel)
        for package in sorted(Path(folder).iterdir()):
            time_piped(bench, package)
    elif cusparse.exists():
        wheel = bench.scratch / "cusparse-0-py3-none-any.whl"
        with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(cusparse, cusparse.name)
        compare_wheel(bench, wheel)
    else:
        bench.skip("`check` a wheel", "set GPUATLAS_BENCH_WHEELS to a folder of wheels")

    if environment := os.environ.get("GPUATLAS_BENCH_ENVIRONMENT"):
        time_environment(bench, Path(environment))
    else:
        bench.skip("`check` an environment", "set GPUATLAS_BENCH_ENVIRONMENT to a venv")
