import os
import subprocess
import sys
from pathlib import Path

from tests.support.helpers import ROOT, cli


def test_a_wheel_built_from_the_sdist_runs_beside_a_users_own_modules(provider):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", Path("dist").resolve(), ROOT],
        check=True,
    )
    (wheel,) = Path("dist").glob("*.whl")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", wheel], check=True
    )
    Path("metrics.py").write_text("raise SystemExit('shadowed')")
    Path("conf").mkdir()
    Path("conf/__init__.py").touch()
    installed = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
    cli(*provider.overrides("store"), "logger=none", "hydra.run.dir=out", env=installed)
    assert Path("out/report.html").exists()
    script = subprocess.run(
        ["site/bin/table-harness", "--help"], env=installed, capture_output=True, text=True
    )
    assert "generator: direct" in script.stdout
    api = subprocess.run(
        [sys.executable, "-c", "from harness import run"], env=installed, capture_output=True, text=True
    )
    assert "hides table-harness's own" in api.stderr
