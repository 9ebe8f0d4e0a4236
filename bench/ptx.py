"""`where`, and `check` on PTX files, beside asking ptxas."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path

from harness import Bench, Timing

RELEASE = "13.0"

KERNELS = """
#include <cub/block/block_radix_sort.cuh>
template <typename Key, int kItems>
__global__ void sort(Key* keys) {
  using Sort = cub::BlockRadixSort<Key, 128, kItems>;
  __shared__ typename Sort::TempStorage storage;
  Key mine[kItems];
  for (int i = 0; i < kItems; ++i) mine[i] = keys[threadIdx.x * kItems + i];
  Sort(storage).Sort(mine);
  for (int i = 0; i < kItems; ++i) keys[threadIdx.x * kItems + i] = mine[i];
}
template __global__ void sort<float, 8>(float*);
template __global__ void sort<long, 16>(long*);
__global__ void maths(double* x) { x[threadIdx.x] = pow(sin(x[0]), lgamma(x[1])); }
"""

SMALL_KERNEL = "__global__ void axpy(float a, float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }"

QUESTIONS = {
    "an instruction": "ld.global.nc.v4.f32 {%r1, %r2, %r3, %r4}, [%rd1+16];",
    "a tensor instruction": "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
    "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};",
    "a mnemonic": "cvt.rn.satfinite.e4m3x2.f32",
    "a prefix": "wgmma",
    "a prefix of 1,300 forms": "ld",
    "a mistake": "fma.f16 %rs1, %rs2, %rs3, %rs4;",
}


def compiled(bench: Bench, name: str, source: str) -> Path:
    code, ptx = bench.scratch / f"{name}.cu", bench.scratch / f"{name}.ptx"
    code.write_text(source)
    subprocess.run([bench.tool(RELEASE, "nvcc"), "-ptx", "-arch=sm_75", code, "-o", ptx], check=True)
    return ptx


def ptxas_on_every_target(bench: Bench, ptx: Path) -> tuple[str, Timing]:
    answer = subprocess.run(
        [bench.program, "where", "ret", "--toolkit", RELEASE, "--json"], capture_output=True, check=True
    )
    targets = json.loads(answer.stdout)["accepted"]
    ptxas = bench.tool(RELEASE, "ptxas")
    runs = [
        bench.time([ptxas, f"-arch={target}", ptx, "-o", bench.scratch / "k.cubin"], runs=1)
        for target in targets
    ]
    return f"ptxas on {len(targets)} targets", Timing(sum(run.seconds for run in runs))


def repeated(ptx: Path, size: int) -> Path:
    """The module's kernels again and again, under new names."""
    header, marker, body = ptx.read_text().partition(".address_size 64")
    large = ptx.with_name("large.ptx")
    copies = (body.replace("_Z", f"_{i}Z").replace("__internal", f"_{i}") for i in range(size // len(body)))
    large.write_text(header + marker + "".join(copies))
    return large


def run(bench: Bench) -> None:
    small = compiled(bench, "small", SMALL_KERNEL)
    medium = compiled(bench, "medium", KERNELS)
    on_small = ptxas_on_every_target(bench, small)
    for job, text in QUESTIONS.items():
        ours = bench.time([bench.program, "where", text], runs=200, exits=(0, 1))
        bench.report(f"`where`, {job}", ours, *on_small)

    for ptx in (small, medium, repeated(medium, 100_000_000)):
        size = ptx.stat().st_size
        ours = bench.time([bench.program, "check", ptx, "--on", "H100", "--driver", RELEASE], runs=9)
        job = f"`check`, {size / 1e3:,.0f} kB of PTX"
        if ptx in (small, medium):
            bench.report(job, ours, *(on_small if ptx == small else ptxas_on_every_target(bench, ptx)))
        else:
            bench.report(job, ours, note=f"{size / ours.seconds / 1e6:.0f} MB/s")
