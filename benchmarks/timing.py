import os
import subprocess
import sys
import tempfile
import time


def timed(work, repeats=1):
    """The shortest time of some runs, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def python(*arguments, expect=0):
    """Seconds and peak megabytes of a whole process."""
    # A forked child starts with its parent's peak, so the child reads its own from the system at exit.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        watch = (
            "import atexit, runpy, sys\n"
            f"atexit.register(lambda: open({peak.name!r}, 'w').write(open('/proc/self/status').read()))\n"
            "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
        )
        command = [sys.executable, "-c", watch, *map(str, arguments)]
        environment = os.environ | {"WANDB_MODE": "offline"}
        seconds, done = timed(lambda: subprocess.run(command, stdout=output, stderr=output, env=environment))
        output.seek(0)
        if done.returncode != expect:
            raise SystemExit(output.read()[-2000:])
        return seconds, int(peak.read().split("VmHWM:")[1].split()[0]) / 1024


def harness(folder, *overrides, expect=0):
    places = [f"hydra.run.dir={folder}", f"hydra.sweep.dir={folder}"]
    return python("harness", *overrides, "logger=none", *places, expect=expect)


def report(work, figure, target="", detail=""):
    print(f"| {work} | {figure} | {target} | {detail} |", flush=True)
