#!/usr/bin/env python3
"""Of the .cu files under a folder that nvcc builds, counts those that the lab builds in-process with the same kernels.

Usage: same_kernels.py FOLDER CACHE.json [-I FOLDER]...   CACHE.json keeps nvcc's answers between runs.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

LAB = Path(__file__).resolve().parents[2] / "build/bin/kernellab"
folder, cache, options = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]


def comparable(symbols):
    """Without what differs with the file's path, and without the kernels of the libraries that host code calls."""
    plain = [re.sub(r"^__nv_static_.*?_(?=_Z)", "", symbol) for symbol in symbols]
    names = subprocess.run(["c++filt"], input="\n".join(plain), text=True, capture_output=True).stdout.splitlines()
    names = [re.sub(r"_INTERNAL_\w+::", "", name) for name in names]
    return {name for name in names if not re.match(r"(void )?(thrust|cub)::", name)}


def from_nvcc(source):
    command = ["nvcc", "-arch=sm_90", "-rdc=true", "--extended-lambda", "-ptx", *options, source, "-o", "-"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return re.findall(r"^(?:\.visible |\.weak )?\.entry (\w+)", done.stdout, re.M) if done.returncode == 0 else None


known = json.loads(cache.read_text()) if cache.exists() else {}
right = tried = 0
for source in map(str, sorted(folder.rglob("*.cu"))):
    if source not in known:
        known[source] = from_nvcc(source)
        cache.write_text(json.dumps(known))
    if known[source] is None:
        continue
    answer = json.loads(
        subprocess.run([LAB, "build", source, "--arch", "sm_90", "--json", *options], capture_output=True).stdout
    )
    # One file of several need not link by itself.
    errors = [f for f in answer["findings"] if f["severity"] == "error" and f["id"] != "undefined-device-symbol"]
    errors += [related for f in answer["findings"] if f["id"] == "built-by-nvcc" for related in f["related"]]
    ours = comparable(symbol["name"] for symbol in answer["symbols"] if symbol["kind"] == "kernel")
    theirs = comparable(known[source])
    tried += 1
    right += not errors and ours == theirs
    if errors:
        print(f"{source}: {errors[0]['file']}:{errors[0]['line']}: {errors[0]['message']}", flush=True)
    elif ours != theirs:
        print(f"{source}: lacks {sorted(theirs - ours)[:2]}, adds {sorted(ours - theirs)[:2]}", flush=True)
print(f"{right} of {tried} open in-process with the same kernels")
