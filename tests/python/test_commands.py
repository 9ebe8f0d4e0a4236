"""Each function gives what its command gives."""

import json
import shlex
import zipfile

import gpuatlas
import pytest

from checkout import FATBINS, PROGRAM, run, tool

PTXAS = tool("13.0", "ptxas")
MIXED = FATBINS / "sass86-ptx86-sass120.fatbin"
LOG = "nvcc fatal   : Unsupported gpu architecture 'compute_120'\n"
PTX = """.version 8.0
.target sm_90a
.address_size 64
.visible .entry k() {
  wgmma.fence.sync.aligned;
  ret;
}
"""

CASES = {
    "show H100": lambda: gpuatlas.show("H100"),
    "show gfx942": lambda: gpuatlas.show(gpuatlas.amdgpu_gfx942),
    "detect": gpuatlas.detect,
    "where cvt --on H100": lambda: gpuatlas.where("cvt", on="H100"),
    "where tcgen05.mma --on 12.0 --toolkit 13.0": lambda: gpuatlas.where(
        "tcgen05.mma", on=(12, 0), toolkit="13.0"
    ),
    "where wgma": lambda: gpuatlas.where("wgma"),
    "diff sm_90 sm_90a --match setmaxnreg": lambda: gpuatlas.diff("sm_90", "sm_90a", match="setmaxnreg"),
    f"diff sm_90@12.8 sm_90a --match setmaxnreg --ptxas '{PTXAS}'": lambda: gpuatlas.diff(
        "sm_90@12.8", "sm_90a", match=["setmaxnreg"], ptxas=PTXAS
    ),
    f"probe --target sm_80,H100 --match setmaxnreg --ptxas '{PTXAS}'": lambda: gpuatlas.probe(
        target=["sm_80", gpuatlas.Device("H100")], match="setmaxnreg", ptxas=PTXAS
    ),
    f"inspect '{MIXED}' --kernels": lambda: gpuatlas.inspect(MIXED, kernels=True),
    f"check '{MIXED}' --on T4,H100 --driver 13.0": lambda: gpuatlas.check(
        str(MIXED), on=["T4", "H100"], driver="13.0"
    ),
    "check k.ptx --on B200": lambda: gpuatlas.check("k.ptx", on="B200"),
    "archs 8.0+PTX --from torch --to cmake --on T4,H100": lambda: gpuatlas.archs(
        "8.0+PTX", from_="torch", to="cmake", on="T4,H100"
    ),
    "archs -arch=sm_120 --toolkit 12.4": lambda: gpuatlas.archs(["-arch=sm_120"], toolkit="12.4"),
    "archs --shortest --on A100 --on L4": lambda: gpuatlas.archs(shortest=True, on=["A100", "L4"]),
    "explain build.log --toolkit 12.4": lambda: gpuatlas.explain(LOG, toolkit="12.4"),
    "explain k.ptx": lambda: gpuatlas.explain(PTX.encode()),
    "fit --on L4 --threads 16x16 --regs 64 --smem 49152": lambda: gpuatlas.fit(
        on="L4", threads="16x16", regs=64, smem=49152
    ),
    "fit --on L4 --smem 200K": lambda: gpuatlas.fit(on="L4", smem="200K"),
    "fit --on sm_135 --threads 128": lambda: gpuatlas.fit(on="sm_135", threads=128),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUATLAS_TARGET", "H100")
    monkeypatch.setenv("GPUATLAS_TOOL_PATH", str(PTXAS.parent))
    (tmp_path / "k.ptx").write_text(PTX)
    (tmp_path / "build.log").write_text(LOG)


def attributes(kind):
    return {name for name, value in vars(kind).items() if isinstance(value, property)}


def compare(value, printed, seen):
    """Reads every attribute, and notes in `seen` those that the JSON has."""
    if isinstance(value, list | gpuatlas.ProbeRows):
        for ours, theirs in zip(value, printed, strict=True):
            compare(ours, theirs, seen)
    elif isinstance(value, gpuatlas.Record | gpuatlas.Probe | gpuatlas.ProbeRow):
        assert repr(value).startswith(f"<{type(value).__name__} ")
        for name in attributes(type(value)) & printed.keys():
            seen.add((type(value), name))
            compare(getattr(value, name), printed[name], seen)
    else:
        assert value == printed


@pytest.mark.parametrize("line", CASES)
def test_text_json_and_answer_are_the_commands(line):
    result = CASES[line]()
    command = run(PROGRAM, *shlex.split(line), exits=(0, 1, 3))
    printed = json.loads(run(PROGRAM, *shlex.split(line), "--json", exits=(0, 1, 3)).stdout)
    assert str(result) == command.stdout.rstrip("\n")
    assert result.to_dict() == printed
    assert bool(result) == (command.returncode == 0)
    if isinstance(result, gpuatlas.Decision):
        assert result.ok is {0: True, 1: False, 3: None}[command.returncode]


def test_every_attribute_is_a_key_of_the_json():
    with zipfile.ZipFile("a.whl", "w") as wheel:
        wheel.write(MIXED, "a/code.fatbin")
        wheel.write(FATBINS / "sass90a.fatbin", "a/hopper.fatbin")
        wheel.writestr("a/thin.a", "!<thin>\n")
    seen = set()
    wheels = [gpuatlas.inspect("a.whl"), gpuatlas.check("a.whl", on="RTX 5090")]
    for result in [*(call() for call in CASES.values()), *wheels]:
        compare(result, result.to_dict(), seen)
    kinds = [
        kind
        for kind in vars(gpuatlas).values()
        if isinstance(kind, type) and issubclass(kind, gpuatlas.Record)
    ]
    unseen = {(kind, name) for kind in kinds for name in attributes(kind)} - seen
    assert unseen == {(gpuatlas.Decision, "ok"), (gpuatlas.Image, "relocatable"), (gpuatlas.Image, "debug")}
    assert gpuatlas.inspect(MIXED).images[0].debug is False


def test_verdicts_are_those_of_a_real_driver():
    rows = [line.split("\t") for line in (FATBINS / "loads.tsv").read_text().splitlines()[2:]]
    verdicts = [
        gpuatlas.check((FATBINS / name).read_bytes(), driver="580.178.04").verdict for name, _ in rows
    ]
    assert verdicts == [verdict for _, verdict in rows]


def test_a_part_outlives_its_result():
    row = gpuatlas.probe(["add.s32 %r1, %r2, %r3;", "wgmma.fence.sync.aligned;"], target="sm_80").results[-1]
    image = gpuatlas.inspect(MIXED.read_bytes()).images[0]
    gpuatlas.probe("ret;", target="sm_90")
    assert (row.form, row.verdict) == ("wgmma.fence.sync.aligned;", "needs-target")
    assert isinstance(image.target, gpuatlas.Target)


def test_a_saved_probe_joins_the_atlas():
    gpuatlas.probe(match="setmaxnreg", target=["sm_90", "sm_90a"]).save("saved.json")
    assert gpuatlas.diff("sm_90@13.0", "sm_90a@13.0", match="setmaxnreg", atlas="saved.json").only_b


def test_a_log_need_not_be_utf8(tmp_path):
    damaged = LOG.encode().replace(b"\n", b" \xff\n")
    (tmp_path / "damaged.log").write_bytes(damaged)
    for log in (damaged, damaged.decode(errors="surrogateescape"), tmp_path / "damaged.log"):
        assert "compute_120" in gpuatlas.explain(log).findings[0].message


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: gpuatlas.check("missing.so"), "missing.so"),
        (lambda: gpuatlas.inspect(MIXED.read_bytes()[:200]), "<bytes>"),
        (lambda: gpuatlas.fit(on="L4", regs=-1), "-1"),
        (lambda: gpuatlas.fit(on="L4", smem=2**40), str(2**40)),
        (lambda: gpuatlas.probe([]), "forms"),
        (lambda: gpuatlas.archs("8.0", to="make"), "make"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(gpuatlas.BadInput, match=cause):
        call()


def test_a_missing_ptxas_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("GPUATLAS_TOOL_PATH", str(tmp_path))
    with pytest.raises(gpuatlas.CannotTell, match="pip install"):
        gpuatlas.probe("ret;")


def test_check_takes_several_files_or_the_environment(monkeypatch, tmp_path):
    files = [FATBINS / "sass80.fatbin", FATBINS / "sass90.fatbin"]
    assert [row.verdict for row in gpuatlas.check(files, on="H100").gpus[0].packages] == [
        "no-image",
        "native",
    ]
    (tmp_path / "venv").mkdir()
    (tmp_path / "venv/k.fatbin").write_bytes((FATBINS / "ptx75.fatbin").read_bytes())
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "venv"))
    assert gpuatlas.check(env=True, on="H100")
    assert not gpuatlas.check(env=True, on="H100", require_native=True)
