"""Scores `check` on the real packages of tests/cases/packages.tsv. Run it as `./run packages`.

It downloads about 8 GB into build/packages, or into the folder that is given. With --record it also rewrites
tests/cases/inventories, on which the test suite runs the same rows with no download.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import urllib.request
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/release/gpuatlas"
ANSWERS = {0: "runs", 1: "fails", 3: "unknown"}
# The newest first: xgboost's wheel for older platforms has no GPU code.
PLATFORMS = [f"manylinux_2_{minor}_x86_64" for minor in range(39, 16, -1)]
PLATFORMS += ["manylinux2014_x86_64", "manylinux1_x86_64", "linux_x86_64"]
# Of files that differ in nothing but their names, this many are recorded.
MOST_ALIKE = 3


def download(source, package, version, into):
    folder = into / re.sub(r"[^\w.+-]", "-", f"{package}-{version}")
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        pass
    elif source == "pip":
        platforms = [f"--platform={platform}" for platform in PLATFORMS]
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
        subprocess.run(
            [*pip, "--python-version=3.12", *platforms, f"{package}=={version}"], cwd=folder, check=True
        )
    elif source == "deb":
        subprocess.run(["apt-get", "-qq", "download", f"{package}={version}"], cwd=folder, check=True)
    else:
        name = f"{package}-{version.replace(' ', '-')}.conda"
        partial = into / f"{name}.partial"
        urllib.request.urlretrieve(f"https://conda.anaconda.org/conda-forge/linux-64/{name}", partial)
        partial.rename(folder / name)
    return next(folder.iterdir())


def run_json(*words):
    return json.loads(subprocess.run([PROGRAM, *words, "--json"], capture_output=True, check=False).stdout)


def answers(file, gpus):
    """Reads the package once for all GPUs. The exit code follows from the verdict."""
    exits = {"native": 0, "jit": 0, "unknown": 3}
    result = run_json("check", file, "--on", ",".join(gpus))
    return [ANSWERS[exits.get(gpu["verdict"], 1)] for gpu in result["gpus"]]


def record(file, path):
    """Writes a row for the containers of each file that hold the same images."""
    inventory = run_json("inspect", file)
    # `check` leaves out the containers that define nothing, which `inspect` does not tell from others.
    parts = {
        (group["file"], at)
        for group in run_json("check", file, "--on", "H100")["groups"]
        for at in group["offsets"]
    }
    images = defaultdict(list)
    for image in inventory["images"]:
        images[image["container"]].append(image)
    files = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for index, container in enumerate(inventory["containers"]):
        if container["packaging"] != "bare" and (container["file"], container["offset"]) not in parts:
            continue
        words = sorted(
            {f"{i['kind']}:{i['target']}" + "/r" * i.get("relocatable", False) for i in images[index]}
        )
        total = files[container["file"]][
            container["packaging"], container.get("section", "-"), " ".join(words)
        ]
        total[0] += 1
        total[1] += max(image["unpacked_bytes"] for image in images[index])
    rows = ["file\tpackaging\tsection\timages\tcontainers\tbytes"]
    alike = Counter()
    for name, groups in files.items():
        stand_alone = all(section == "-" for _, section, _ in groups)
        alike[tuple(groups)] += stand_alone or "cupti" in name
        if alike[tuple(groups)] <= MOST_ALIKE:
            rows += ["\t".join([name, *key, *map(str, total)]) for key, total in groups.items()]
    path.write_text("\n".join(rows) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "build/packages")
    parser.add_argument("--cases", type=Path, default=ROOT / "tests/cases/packages.tsv")
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    lines = [line for line in options.cases.read_text().splitlines() if not line.startswith("#")]
    packages = defaultdict(list)
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        packages[row["from"], row["package"], row["version"]].append(row)

    score = Counter()
    for (source, package, version), rows in packages.items():
        file = download(source, package, version, options.folder)
        if options.record:
            record(file, ROOT / f"tests/cases/inventories/{package}-{version.split()[0]}.tsv")
        for row, answer in zip(rows, answers(file, [row["gpu"] for row in rows]), strict=True):
            wrong = {"runs": "false yes", "fails": "false no", "unknown": "cannot tell"}[answer]
            outcome = "right" if answer == row["right"] else wrong
            score[outcome] += 1
            if outcome != "right":
                print(f"{outcome}: {package} {version} on {row['gpu']}", flush=True)
    print(", ".join(f"{score[name]} {name}" for name in ("right", "false yes", "false no", "cannot tell")))
    return 1 if score["false yes"] or score["false no"] or score["cannot tell"] * 20 > score.total() else 0


if __name__ == "__main__":
    sys.exit(main())
