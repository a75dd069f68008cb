"""The build on systems that lay out or version their libraries differently, made up here."""

import os
import subprocess

import pytest

from harness import ROOT, run


def make_object(build, name, *arguments, **environment):
    """Naming a goal that needs no server keeps PGXS out."""
    command = ["make", "CC=gcc", f"BUILD={build}", "MAKECMDGOALS=unit", *arguments, build / name]
    return subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True
    )


def test_openblas_is_where_pkg_config_says(tmp_path):
    """The header is in a subfolder, as on Fedora, and the soname ends in 3, as on Alpine."""
    include = tmp_path / "include/openblas"
    include.mkdir(parents=True)
    (include / "cblas.h").write_text('#warning "the made-up header"\n#include_next <cblas.h>\n')
    soname = "-Wl,-soname,libopenblasp.so.3"
    run("gcc", "-shared", soname, "-o", tmp_path / "libopenblasp.so", "-xc", "/dev/null")
    (tmp_path / "openblas.pc").write_text(
        f"libdir={tmp_path}\nName: openblas\nDescription: made up\nVersion: 0.3\n"
        f"Libs: -L{tmp_path} -lopenblasp\n"
        f"Cflags: -I{include} {run('pkg-config', '--cflags', 'openblas')}"
    )
    name = "gcc/src/core/base/blas.o"
    made = make_object(tmp_path, name, "WERROR=", PKG_CONFIG_PATH=str(tmp_path))
    assert made.returncode == 0, made.stderr
    assert "the made-up header" in made.stderr
    assert b"libopenblasp.so.3\0" in (tmp_path / name).read_bytes()


def test_without_openblas_the_build_says_what_to_install(tmp_path):
    nowhere = {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    made = make_object(tmp_path, "gcc/src/core/base/blas.o", **nowhere)
    assert made.returncode != 0
    assert "does not find openblas" in made.stderr


def test_sleef_4_stops_the_build_with_the_reason(tmp_path):
    (tmp_path / "sleef.h").write_text("#define SLEEF_VERSION_MAJOR 4\n")
    made = make_object(
        tmp_path, "gcc/scalar/maths.o", f"CORE_EXTRA_FLAGS=-I{tmp_path} -Wfatal-errors"
    )
    assert made.returncode != 0
    assert "needs SLEEF 3" in made.stderr


@pytest.mark.parametrize(
    ("known", "chosen"),
    [
        ("sm_50 sm_75 sm_80 sm_86 sm_90", "sm_75,sm_80,sm_90"),
        ("sm_75 sm_80 sm_90 sm_100 sm_103 sm_120", "sm_75,sm_80,sm_90,sm_100,sm_120"),
    ],
)
def test_gpu_code_is_for_the_architectures_that_the_toolkit_knows(tmp_path, known, chosen):
    nvcc = tmp_path / "nvcc"
    nvcc.write_text(f"#!/bin/sh\nprintf '%s\\n' {known}\n")
    nvcc.chmod(0o755)
    made = make_object(tmp_path, "cuda/kernels.cu.o", "--dry-run", f"NVCC={nvcc}")
    assert f" -code={chosen},compute_75 " in made.stdout
