#!/usr/bin/env python3
"""Writes what the GPU's driver answers for each binary and name, as answers.tsv has it."""

import ctypes
from pathlib import Path

NAMES = ["child", "parent", "indirect", "elder", "talker", "helper", "scale", "_Z5scalePf", "counter", "chlid"]
NAMES += ["counts", "tiles", "calls", "_Z5twicei", "twice"]
cuda = ctypes.CDLL("libcuda.so.1")


def named(result: int) -> str:
    text = ctypes.c_char_p()
    cuda.cuGetErrorName(result, ctypes.byref(text))
    return (text.value or b"").decode()


context, module, function = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
assert cuda.cuInit(0) == 0 and cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
cuda.cuCtxSetCurrent(context)
print("file\tname\tload\tlookup")
for path in sorted(path for path in Path(__file__).parent.iterdir() if path.suffix in (".cubin", ".fatbin", ".ptx")):
    load = cuda.cuModuleLoad(ctypes.byref(module), bytes(path))
    for name in NAMES[:1] if load else NAMES:
        lookup = "" if load else named(cuda.cuModuleGetFunction(ctypes.byref(function), module, name.encode()))
        print(path.name, name, named(load), lookup, sep="\t")
