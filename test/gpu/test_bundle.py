"""The bundle for a machine with a GPU runs whole, away from the checkout, on the stand-in."""

import os
import re
import shutil

import pytest

from harness import ROOT, Installation, run, scratch_directory


@pytest.mark.slow
def test_the_bundle_is_small_and_runs_every_part(toolkit):
    pg_config = (Installation.of("system").bindir / "pg_config").resolve()
    run("flock", ROOT, "make", "-j2", f"PG_CONFIG={pg_config}", "gpu-bundle", "gpu-double")
    archive, directory = ROOT / "build/gpu-bundle.tar.gz", scratch_directory()
    assert archive.stat().st_size < 60e6
    run("tar", "-xzf", archive, cwd=directory)
    [library] = directory.glob("**/tensor_cuda.so")
    shutil.copy(ROOT / "build/cuda-double/cuda_double.so", library)

    sanitizer = dict(line.split("=", 1) for line in run("scripts/asan-env", directory).splitlines())
    env = {"PATH": "/usr/bin:/bin", "TENSOR_TMPDIR": os.environ["TENSOR_WORK"], **sanitizer}
    printed = run(directory / "gpu-bundle/run-check", "--brief", cwd=directory, env=env)
    assert re.search(rf"^regress +{len([*ROOT.glob('sql/*.sql')])} +0 ", printed, re.MULTILINE)
    assert re.search(r"^MULTIPLY +0.0165 +-?\d", printed, re.MULTILINE)
    assert len(re.findall(r"\| (met|missed)$", printed, re.MULTILINE)) == 7
