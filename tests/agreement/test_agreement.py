"""The commands give one answer to one question, however it is spelled, and their fixes work."""

import json
import re

import pytest

from checkout import gpuatlas, run, tool

INSTRUCTIONS = [
    "add.cc.u32 %r1, %r2, %r3;",
    "atom.global.cas.b32 %r1, [%rd1], %r2, %r3;",
    "cvt.rn.satfinite.e4m3x2.f32 %rs1, %f1, %f2;",
    "wgmma.fence.sync.aligned;",
    "setmaxnreg.dec.sync.aligned.u32 40;",
    "mma.sync.aligned.m16n8k32.row.col.f16.e4m3.e4m3.f16 "
    "{%r1,%r2}, {%r3,%r4,%r5,%r6}, {%r7,%r8}, {%r9,%r10};",
]
GPUS = ["T4", "L4", "H100", "B200", "RTX 5090", "sm_101"]


def answer(*words, **options):
    return json.loads(gpuatlas(*words, "--json", **options).stdout)


def spellings(instruction):
    return [
        instruction,
        f"{{ {instruction} }}",
        " .".join(instruction.rsplit(".", 1)),
        f'asm volatile("{{ {instruction} }}");',
    ]


def module(instruction, target, version):
    registers = ".reg .b16 %rs<2>; .reg .b32 %r<11>; .reg .b64 %rd<2>; .reg .f32 %f<3>;"
    header = f".version {version}\n.target {target}\n.address_size 64\n"
    return f"{header}.visible .entry k() .maxntid 128 {{ {registers} {instruction} }}\n"


@pytest.mark.parametrize("instruction", INSTRUCTIONS)
def test_where_and_probe_agree_on_every_spelling(instruction):
    probed = answer("probe", "--forms", "-", input="\n".join(spellings(instruction)[:3]))["results"]
    targets = {row["target"] for row in probed}
    for spelling in spellings(instruction):
        accepted = set(answer("where", spelling, "--toolkit", "13.0")["accepted"]) & targets
        assert accepted
        assert all((row["verdict"] == "accepted") == (row["target"] in accepted) for row in probed), spelling


@pytest.mark.parametrize("instruction", INSTRUCTIONS)
def test_sass_is_the_same_for_every_spelling(instruction):
    plain, *others = (
        answer("sass", spelling, "--target", "sm_90a")["results"][0] for spelling in spellings(instruction)
    )
    assert plain["instructions"]
    for other in others:
        assert {**other, "form": None} == {**plain, "form": None}


@pytest.mark.parametrize("gpu", GPUS)
def test_check_passes_what_where_advises_and_no_more(gpu):
    for instruction in INSTRUCTIONS:
        advice = answer("where", instruction, "--on", gpu)
        on = advice["on"]
        if on["compile_for"]:
            text = module(instruction, on["compile_for"], on["min_ptx"])
        else:
            text = module(instruction, advice["accepted"][0], "9.0")
        checked = gpuatlas("check", "-", "--on", gpu, "--driver", "13.0", input=text)
        assert checked.returncode == (0 if on["compile_for"] else 1), checked.stdout


@pytest.mark.parametrize("gpu", GPUS)
def test_the_flags_of_check_and_explain_build_what_check_and_archs_pass(gpu, tmp_path):
    source, fatbin = tmp_path / "k.cu", tmp_path / "k.fatbin"
    source.write_text("__global__ void k(int* p) { *p = 1; }")
    machine = ["--on", gpu, "--driver", "13.0"]

    def build(flags):
        run(tool("13.0", "nvcc"), "-fatbin", *flags.split(), source, "-o", fatbin)
        checked = answer("check", fatbin, *machine)
        assert (
            answer("archs", flags, "--toolkit", "13.0", *machine)["gpus"][0]["verdict"] == checked["verdict"]
        )
        return checked

    failing = build("-gencode arch=compute_121,code=sm_121")
    assert failing["verdict"] == "no-image"
    explained = answer("explain", *machine, input="no kernel image is available for execution on the device")
    flags = {
        re.search("nvcc `(.*?)`", fix)[1] for fix in (failing["fixes"][0], explained["findings"][0]["fix"])
    }
    assert len(flags) == 1
    assert build(flags.pop())["verdict"] == "native"
