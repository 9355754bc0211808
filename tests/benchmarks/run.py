#!/usr/bin/env python3
"""Runs each benchmark beside its peer. Usage: run.py [GROUP]..., with the groups of docs/figures.md."""

import contextlib
import hashlib
import importlib.util
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BIN = ROOT / "build/bin"
SIX_LINES = HERE / "six_lines.cu"
SAMPLE = ROOT / "samples/smooth_loop.cu"


def output(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout


def lab(*words):
    return json.loads(output(BIN / "kernellab", *words, "--json"))


def median_ms(act, repeats):
    act()
    samples = []
    for _ in range(repeats):
        start = time.perf_counter()
        act()
        samples.append((time.perf_counter() - start) * 1e3)
    return statistics.median(samples)


def show(what, ours, peer, peer_name, target):
    print(f"{what}: {ours:.1f} ms; {peer_name} {peer:.1f} ms; ratio {ours / peer:.3f} ({target})")


def nvcc_ms():
    command = ["nvcc", "-arch=sm_90", "-rdc=true", "-dlink", "-cubin", SIX_LINES, "-o", scratch / "six.cubin"]
    return median_ms(lambda: output(*command), 5)


def cupy_ms():
    import cupy

    source = SIX_LINES.read_text()
    constants = iter(range(2000, 3000))

    def edit_and_run():
        constant = next(constants)
        module = cupy.RawModule(code=source.replace("1000", str(constant)), options=("-dc",))
        values = cupy.zeros(32, cupy.float32)
        module.get_function("parent")((1,), (1,), (values,))
        assert values.get()[0] == constant

    return median_ms(edit_and_run, 31)


def window():
    ours = json.loads(output(BIN / "kernellab-window-benchmark", SIX_LINES))
    show("edit to PTX and symbols", ours["edit_to_ptx_ms"], nvcc_ms(), "nvcc", "at most 1/12 = 0.083")
    if has_gpu:
        show("edit to result", ours["edit_to_result_ms"], cupy_ms(), "CuPy", "at most 1.1")
        print(f"Run pressed to result shown: {ours['run_ms']:.1f} ms (under 20)")
    print(f"longest block of the window: {ours['longest_block_ms']:.1f} ms (under 50)")
    print(f"idle memory: {ours['idle_mb']:.0f} MB, {ours['idle_after_use_mb']:.0f} MB after use (under 300)")


def cold():
    show("cold build", median_ms(lambda: lab("build", SIX_LINES), 9), nvcc_ms(), "nvcc", "at most 1/3")


def programs():
    source = ROOT / "tests/cases/mains/tower_moves.cu"

    def run(cache):
        output("env", f"XDG_CACHE_HOME={cache}", BIN / "kernellab", "exec", source, "--device", "cpu")

    peer = median_ms(lambda: output("nvcc", "-arch=sm_90", "-rdc=true", source, "-o", scratch / "peer"), 5)
    show("a first exec", median_ms(lambda: run(tempfile.mkdtemp(dir=scratch)), 5), peer, "nvcc", "at most 1.3")
    show("a repeat", median_ms(lambda: run(scratch / "kept"), 5), peer, "nvcc", "it runs neither nvcc nor g++")


def reading():
    sources = ROOT / "tests/cases/programs/tile_flip.cu", ROOT / "tests/cases/experiments/mariani_silver.cu"
    ours = json.loads(output(BIN / "kernellab-reading-benchmark", *sources))
    show("separating a program", ours["separate_ms"], ours["build_ms"], "its build", "under 0.1")
    show("separating 100,000 lines", ours["separate_ms_100000"], ours["separate_ms_10000"], "10,000", "linear is 10")
    show("the same", ours["separate_ms_100000"], ours["separate_ms_50000"], "50,000", "linear is 2")
    show("rebuild with cooperative groups", ours["groups_ms"], ours["groups_plain_ms"], "plain NVRTC", "at most 0.4")
    show("a frame of a 200,000-line listing", ours["frame_ms_200000"], ours["frame_ms_200"], "200 lines", "about 1")
    show("source rules", ours["rules_ms"], ours["rules_build_ms"], "the build", "under 0.1")
    print(f"a trace of 100,000 launches opens in {ours['trace_open_ms']:.0f} ms (under 1,000)")
    print(f"and pans at {1000 / ours['trace_frame_ms']:.0f} frames a second (at least 30)")
    print(f"undo to PTX and SASS shown: {ours['undo_ms']:.1f} ms (under 20)")


def doctor():
    noise = (ROOT / "tests/cases/logs/make-01.log").read_bytes() + (ROOT / "tests/cases/logs/cmake-05.log").read_bytes()
    times = {}
    for megabytes in (5, 50):
        log = scratch / "long.log"
        log.write_bytes(noise * (megabytes * 10**6 // len(noise)) + b"CUDA error: 700\n")
        times[megabytes] = median_ms(lambda log=log: lab("explain", log), 3)
    show("a 50 MB log (under 2,000 ms)", times[50], times[5], "5 MB", "linear is 10")

    library = Path(shutil.which("nvcc")).resolve().parent.parent / "lib64/libcusparse.so"
    if not shutil.which("cuobjdump"):
        return print("inspect: skipped, there is no cuobjdump")
    peer = median_ms(lambda: output("cuobjdump", "-symbols", library), 1)
    show(
        f"the kernels of {library.name}",
        median_ms(lambda: output(BIN / "kernellab", "inspect", library), 1),
        peer,
        "cuobjdump",
        "at most 1",
    )
    process = subprocess.Popen([BIN / "kernellab", "inspect", library], stdout=subprocess.DEVNULL)
    print(f"its peak memory: {os.wait4(process.pid, 0)[2].ru_maxrss / 1024:.0f} MB (under 500)")


def tracing():
    if not has_gpu:
        return print("tracing: skipped, there is no GPU")
    def medians(kinds, repeats, *sizes):
        runs = {kind: [] for kind in kinds}
        for _ in range(repeats):
            for kind, times in runs.items():
                os.environ["KERNELLAB_NO_WRAPPER"] = "1" if kind == "plain" else ""
                times.append(lab("trace" if kind == "trace" else "run", SAMPLE, *sizes)["run_ms"])
        return map(statistics.median, runs.values())

    counted, plain = medians(("run", "plain"), 3)
    show("1,000 device launches, with failures counted", counted, plain, "without", "under 1.03")
    for power in (12, 20, 24):
        traced, counted = medians(("trace", "run"), 3, "--set", f"n={1 << power}", "--set", "steps=100")
        show(f"Trace of 100 children of 2^{power} threads", traced, counted, "Run", "at most 1.25")


def start_ms():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        display = os.environ | {"DISPLAY": ":" + server.stdout.readline().strip(), "QT_QPA_PLATFORM": "xcb"}

        def start():
            window = subprocess.Popen([BIN / "kernellab"], env=display)
            search = ["xdotool", "search", "--onlyvisible", "--name", "Kernel Lab"]
            while subprocess.run(search, env=display, capture_output=True).returncode != 0:
                assert window.poll() is None
            window.kill()
            window.wait()

        median = median_ms(start, 9)
        server.terminate()
    return median


def classroom():
    ours = json.loads(output(BIN / "kernellab-window-benchmark", SIX_LINES, "remote", HERE / "delay.py"))
    show("a warm run over a 50 ms link", ours["remote_ms"], ours["local_ms"], "local", "three round trips are 150 ms")
    print(f"the same, and a buffer read: {ours['with_read_ms']:.1f} ms")
    if shutil.which("Xvfb") and shutil.which("xdotool"):
        print(f"the window is on an X display {start_ms():.0f} ms after its process starts (under 1,000)")
    else:
        print("start-up: skipped, it needs Xvfb and xdotool")
    ours = json.loads(output(BIN / "kernellab-window-benchmark", SIX_LINES, "soak"))
    print(f"soak: {ours['early_mb']:.0f} MB after 200 actions, {ours['late_mb']:.0f} MB after 2,000 (within 20 %)")
    print(f"child processes at the end: {ours['children']} (at most the one runner)")


def built_peer(name, *flags):
    """It takes a minute to compile, so it is kept."""
    source = HERE / f"{name}.cu"
    digest = hashlib.sha256(source.read_bytes() + " ".join(flags).encode()).hexdigest()[:12]
    program = ROOT / "build/peers" / f"{name}-{digest}"
    if not program.exists():
        program.parent.mkdir(exist_ok=True)
        output("nvcc", "-O2", "-std=c++17", "-arch=sm_90", *flags, source, "-o", program)
    return program


def times_by_hand(programs):
    """By solver and size, each row's name and time, from the builds without and with -rdc."""
    tables = {}
    for program in programs:
        for line in output(program).decode().splitlines():
            if heading := re.fullmatch(r"(\w+) \S+=(\d+)", line):
                rows = tables.setdefault((heading[1], int(heading[2])), [])
            elif row := re.match(r"  (.+?) +([\d.]+)  \(", line):
                rows.append((row[1], float(row[2])))
    return tables


# The hand-written rows that stand for a strategy, where it is not just the one of that name.
PEER_ROWS = {
    "host-sync": "host-sync(, memsets.*)?",
    "graph": "graph(, memset nodes)?",
    "graph-programmatic": "graph, programmatic at end",
    "graph-programmatic-early": "graph, programmatic after wait",
    "graph-while": r"graph-while( of \d+)?",
    "cooperative": "cooperative, blocks in turn.*",
}


def solvers():
    programs = built_peer("solvers"), built_peer("solvers", "-rdc=true")
    if not has_gpu:
        return print("solvers: skipped, there is no GPU")
    by_hand = times_by_hand(programs)
    gradient, cavity = (ROOT / f"tests/cases/solvers/{name}.cu" for name in ("conjugate_gradient", "fdtd_cavity"))
    every_ten = scratch / gradient.name
    every_ten.write_text(gradient.read_text().replace("// [loop]\n", "// [loop]\n// every = 10\n"))
    for side in (128, 512, 2048):
        for source, prefix, sizes in (
            (cavity, "", (f"w={side}", f"h={side}", f"steps={200 if side > 512 else 1000}")),
            (gradient, "", (f"side={side}",)),
            (every_ten, "every 10: ", (f"side={side}",)),
        ):
            rows = lab("compare", source, *(word for size in sizes for word in ("--set", size)))["rows"]
            kernels = ", ".join(f"{time['kernel']} {time['us_per_step']:.2f}" for time in rows[0]["kernel_us"])
            print(f"{prefix}{source.stem} {side} ({kernels}): us a step in the lab, by hand, and the ratio")
            for row in rows:
                name = row["strategy"]
                wanted = prefix + PEER_ROWS.get(name, name)
                peers = [us for label, us in by_hand[source.stem, side] if re.fullmatch(wanted, label)]
                if peers and row["matches"]:
                    ours, most = row["us_per_step"], 1.15 if name == "cooperative" else 1.1
                    best = min(peers)
                    print(f"  {name:25} {ours:7.2f} {best:7.2f} {ours / best:6.3f} (at most {most})", row["note"])
                elif peers:
                    print(f"  {name:25} {row['state']}: {row['reason']}")


def nested():
    """The peer times the parent and its descendants between events, so the lab's files lose their last launch."""
    peer = built_peer("nested", "-rdc=true")
    if not has_gpu:
        return print("nested: skipped, there is no GPU")
    by_grid = {}
    for line in output(peer, "default-limit").decode().splitlines():
        if heading := re.match(r"(\w+): \d+ items", line):
            name = heading[1]
        elif row := re.match(r"  per grid, .*, threshold 0 +([\d.]+) us  same$", line):
            by_grid[name] = min(float(row[1]), by_grid.get(name, float("inf")))
    speedups, ratios = [], []
    for name, by_hand in by_grid.items():
        case = ROOT / f"tests/cases/nested/{name}.cu"
        sizes = json.loads(case.with_suffix(".expected.json").read_text())["realistic"]["set"]
        source = scratch / case.name
        source.write_text(re.sub(r'// \[\[launch]]\n// kernel = "fold"\n(// \w.*\n)+', "", case.read_text()))
        answer = lab("compare", source, *(word for key in sizes for word in ("--set", f"{key}={sizes[key]}")))
        rows = {row["strategy"]: row for row in answer["rows"] if row["matches"]}
        best = min(rows["merged"], rows["merged-host"], key=lambda row: row["total_us"])
        speedups.append(rows["as-written"]["total_us"] / best["total_us"])
        ratios.append(best["total_us"] / by_hand)
        print(f"{name}: {speedups[-1]:.0f} times as fast (at least 15); {ratios[-1]:.2f} of {by_hand} us by hand")
        for row in rows.values():
            print(f"  {row['strategy']:20} {row['total_us']:9.1f} us", row["note"])
    print(f"geometric mean: {statistics.geometric_mean(speedups):.0f} times as fast (at least 150);", end=" ")
    print(f"{statistics.geometric_mean(ratios):.2f} times the time of merging by grid (at most 3)")


EXPORTS = {
    "fdtd_cavity": {
        "cmake": "host-sync host-queued graph graph-programmatic graph-programmatic-early graph-while cooperative "
        "device-loop device-tail-chain device-chunked",
        "driver": "graph cooperative",
        "cupy": "graph cooperative",
        "pycuda": "device-loop",
        "torch": "graph",
    },
    "conjugate_gradient": {
        "cmake": "host-sync graph-while cooperative device-tail-chain",
        "driver": "host-sync graph-while",
        "cupy": "cooperative device-tail-chain",
        "pycuda": "device-tail-chain",
        "torch": "cooperative device-tail-chain",
    },
}
LARGER = {"fdtd_cavity": ("w=512", "h=512", "steps=1000"), "conjugate_gradient": ("side=512",)}


def built_and_checked(solver, target, strategy):
    """At the size of the export and at a larger one. Gives the command that runs it from any folder."""
    folder = scratch / f"{solver}-{target}-{strategy}"
    lab("export", ROOT / f"tests/cases/solvers/{solver}.cu", "--to", target, "--strategy", strategy, "-o", folder)
    *builds, run = (folder / "README.md").read_text().split("```")[1].splitlines()[1:]
    checks = ["python3 check.py", "python3 check.py " + " ".join(LARGER[solver])]
    done = subprocess.run(["bash", "-ec", "\n".join(builds + checks)], cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        return print(f"{folder.name} FAILED:", (done.stdout + done.stderr)[-1500:])
    return [*run.split()[:-1], folder / run.split()[-1]]


def exports():
    if not has_gpu:
        return print("exports: skipped, there is no GPU")
    os.environ["KERNELLAB"] = str(BIN / "kernellab")
    wanted = [
        (solver, target, strategy)
        for solver, targets in EXPORTS.items()
        for target, strategies in targets.items()
        for strategy in strategies.split()
        if target in ("cmake", "driver") or importlib.util.find_spec(target)
    ]
    # PyTorch's builds take longest, so they start first.
    slowest_first = sorted(wanted, key=lambda export: export[1] != "torch")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        commands = dict(zip(slowest_first, pool.map(lambda one: built_and_checked(*one), slowest_first), strict=True))
    for solver, sizes in LARGER.items():
        source = ROOT / f"tests/cases/solvers/{solver}.cu"
        rows = lab("compare", source, *(word for size in sizes for word in ("--set", size)))["rows"]
        in_lab = {row["strategy"]: row["us_per_step"] for row in rows}
        print(f"{solver} {' '.join(sizes)}: us a step exported, in the lab, and the ratio (at most 1.1)")
        for export in (export for export in wanted if export[0] == solver and commands[export]):
            with contextlib.chdir(scratch):
                ours, peer = float(output(*commands[export], *sizes, "--time").split()[0]), in_lab[export[2]]
            print(f"  {export[1]:7} {export[2]:25} {ours:7.2f} {peer:7.2f} {ours / peer:6.3f}")


def runner_peak_mb(*words):
    """The runner's own high-water mark, which goes with it when it ends, so it is polled."""
    process = subprocess.Popen([BIN / "kernellab", *words], stdout=subprocess.DEVNULL)
    peak_kb = 0
    while process.poll() is None:
        with contextlib.suppress(OSError, IndexError):
            runner = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[0]
            peak_kb = int(Path(f"/proc/{runner}/status").read_text().split("VmHWM:")[1].split()[0])
        time.sleep(0.01)
    return peak_kb / 1024


def cpu():
    def simulated_ms(n, steps):
        """Less a run of one step, which takes out the build and the filling of the buffers."""
        words = ("run", SAMPLE, "--device", "cpu", "--timeout", "100", "--set", f"n={n}", "--set")
        return median_ms(lambda: lab(*words, f"steps={steps + 1}"), 5) - median_ms(lambda: lab(*words, "steps=1"), 5)

    small, large = simulated_ms(10**5, 50), simulated_ms(10**6, 50)
    scalar = statistics.median(float(output(BIN / "kernellab-scalar-stencil", 10**6, 50)) for _ in range(5))
    show("CPU device, 50 steps of 10^6 threads", large, scalar, "scalar loop", "at most 40")
    show("the same", large, small, "with 10^5 threads", "linear is 10")
    print(f"the sample's comparison: {median_ms(lambda: lab('compare', SAMPLE, '--device', 'cpu'), 3):.0f} ms")
    for blocks in (200_000, 2_000_000):
        source = scratch / "blocks.cu"
        source.write_text(SIX_LINES.read_text().replace("<<<1, 32>>>", f"<<<{blocks}, 32>>>"))
        print(f"runner's peak memory with {blocks} blocks: {runner_peak_mb('run', source, '--device', 'cpu'):.1f} MB")


def debugging():
    subprocess.run([BIN / "kernellab-debugging-benchmark", *sorted(ROOT.glob("samples/*.cu"))], check=True)


def marking():
    solution = (ROOT / "resources/lessons/01_first_child/solution.cu").read_text()
    launches = ("squares<<<1, 4>>>(out);",) * 3 + ("squares<<<4, 1>>>(out);", "squares(out);")
    for number in range(400):
        (folder := scratch / f"class/{number // 100}").mkdir(parents=True, exist_ok=True)
        answer = solution.replace(launches[0], f"{launches[number % 5]} static_assert({number + 1});")
        (folder / f"{number}.cu").write_text(answer)

    def mark(folder):
        start = time.perf_counter()
        process = subprocess.Popen([BIN / "kernellab", "grade", "1", folder, "--json"], stdout=subprocess.PIPE)
        grades = json.load(process.stdout)["grades"]
        assert 5 * sum(grade["passed"] for grade in grades) == 3 * len(grades)
        return os.wait4(process.pid, 0)[2].ru_maxrss / 1024, (time.perf_counter() - start) * 1e3

    (few_mb, ours), (many_mb, _) = mark(scratch / "class/0"), mark(scratch / "class")
    start = time.perf_counter()
    for answer in (scratch / "class/0").iterdir():
        command = ["nvcc", "-arch=sm_90", "-rdc=true", "-dlink", "-cubin", answer, "-o", scratch / "a.cubin"]
        subprocess.run(command, capture_output=True)
    show("marking 100 answers", ours, (time.perf_counter() - start) * 1e3, "nvcc", "at most 0.2")
    print(f"the largest process: {few_mb:.0f} MB; for 400 answers {many_mb:.0f} MB")


def block():
    def measure(count):
        source = scratch / "block.cu"
        lines = [f'params.p{i} = "{f"p{i - 1} + 1" if i else 1}"' for i in range(count)]
        lines += [f'buffers.b{i} = {{ type = "int", count = 8, init = "i + p{i}" }}' for i in range(count)]
        lines += ['launch = [{ kernel = "k", grid = 1, block = 1, args = ["b0"] }]', "///"]
        source.write_text("__global__ void k(int*) {}\n// /// kernellab\n" + "".join(f"// {line}\n" for line in lines))
        words = ("run", source, "--device", "cpu")
        process = subprocess.Popen([BIN / "kernellab", *words], stdout=subprocess.DEVNULL)
        return os.wait4(process.pid, 0)[2].ru_maxrss / 1024, median_ms(lambda: lab(*words), 5)

    (small_mb, small_ms), (large_mb, large_ms) = measure(500), measure(5000)
    show("a run with 5,000 params and buffers", large_ms, small_ms, "500", "at most 13")
    print(f"its peak memory: {large_mb:.0f} MB; 500 {small_mb:.0f} MB; ratio {large_mb / small_mb:.2f} (at most 13)")


if not shutil.which("nvcc"):
    sys.exit("The benchmarks need nvcc as their peer.")
with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder)
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "CUPY_CACHE_DIR"):
        os.environ[variable] = folder
    # Else the peers would answer a second run of this script from the driver's cache.
    os.environ["CUDA_CACHE_PATH"] = folder
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    has_gpu = any(device["kind"] == "gpu" for device in lab("devices")["devices"])
    groups = window, cold, programs, solvers, nested, exports, cpu, debugging, reading, doctor, tracing, classroom
    for benchmark in (*groups, marking, block):
        if len(sys.argv) == 1 or benchmark.__name__ in sys.argv:
            # Else its window would reopen the tabs that an earlier benchmark left.
            os.environ["XDG_DATA_HOME"] = str(scratch / benchmark.__name__)
            benchmark()
