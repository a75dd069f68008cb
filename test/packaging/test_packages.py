"""Each way of getting the extension installs outside the checkout and runs the README."""

import json
import os
import re
import shutil
import zipfile

import pytest

from harness import ROOT, Installation, Server, run, scratch_directory
from harness.queries import plan
from models import zoo

needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="not Debian or Ubuntu")
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")


def make(*arguments, cwd=ROOT):
    pg_config = (Installation.of("system").bindir / "pg_config").resolve()
    return run(
        "flock", cwd, "make", f"-j{os.cpu_count()}", f"PG_CONFIG={pg_config}", *arguments, cwd=cwd
    )


def check_installed(destdir):
    example = re.search(r"```sql\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    with Server(installation=Installation.around(destdir, "system")) as server:
        server.psql(input=example)
        with server.connect() as db:
            product = "SELECT (matmul('[[1.0,2.0]]', '[[3.0],[4.0]]') * 2 + 1)::text"
            assert db.execute(product).fetchone() == ("[[23.0]]",)
            db.execute("SET enable_seqscan = off")
            search = "SELECT id FROM items ORDER BY v <-> '[2,4,1]' LIMIT 1"
            assert "Tensor Search" in plan(db, search)
            assert db.execute(search).fetchone() == (3,)
            with open(f"/proc/{db.info.backend_pid}/maps") as maps:
                [library] = {line.split()[-1] for line in maps if line.endswith("/tensor.so\n")}
    assert library.startswith(f"{destdir}/")


def build_and_check(source):
    """With no GPU library, which only adds compiling time here."""
    destdir = scratch_directory()
    make("WITH_CUDA=0", cwd=source)
    make("WITH_CUDA=0", "install", f"DESTDIR={destdir}", cwd=source)
    shutil.rmtree(source)
    check_installed(destdir)


def only_product(goal, directory):
    make(goal, f"PACKAGE_DIR={directory}")
    [package] = directory.iterdir()
    return package


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    return only_product("deb", tmp_path_factory.mktemp("deb"))


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return only_product("dist", tmp_path_factory.mktemp("dist"))


@needs_apt
def test_the_debian_package_runs_the_first_example(deb):
    destdir = scratch_directory()
    run("dpkg", "--extract", deb, destdir)
    check_installed(destdir)


@needs_apt
def test_the_debian_package_depends_on_all_that_it_loads(deb, tmp_path):
    run("dpkg", "--extract", deb, tmp_path)
    [library] = tmp_path.glob("usr/lib/postgresql/*/lib/tensor.so")
    major = library.parts[-3]
    sonames = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", library))
    assert "libsleef.so.3" in sonames

    depends = set(re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg", "--field", deb, "Depends")))
    assert {f"postgresql-{major}", "libopenblas0"} <= depends
    for soname in sonames:
        owners = re.findall(r"^[^:]+", run("dpkg", "--search", f"*/{soname}"), re.MULTILINE)
        assert depends & set(owners), soname
    assert f"Inst postgresql-{major}-tensor" in run("apt-get", "--simulate", "install", deb)


@needs_apt
@needs_nvcc
@pytest.mark.slow
def test_the_gpu_library_has_a_debian_package_of_its_own(deb, tmp_path):
    gpu_deb = only_product("deb-cuda", tmp_path)
    assert re.findall(r"\w+\.so$", run("dpkg", "--contents", gpu_deb), re.M) == ["tensor_cuda.so"]
    assert "tensor_cuda.so" not in run("dpkg", "--contents", deb)

    name, version = (run("dpkg", "--field", deb, field).strip() for field in ("Package", "Version"))
    assert f"{name} (= {version})" in run("dpkg", "--field", gpu_deb, "Depends")
    assert re.match(r"libcublas-\d+-\d+ ", run("dpkg", "--field", gpu_deb, "Recommends"))
    assert f"Inst {name}-cuda" in run("apt-get", "--simulate", "install", deb, gpu_deb)


@needs_apt
def test_tensor_onnx_has_a_debian_package_of_its_own(deb, tmp_path):
    onnx_deb, destdir = only_product("deb-onnx", tmp_path), scratch_directory()
    assert "onnx" not in run("dpkg", "--contents", deb)
    assert "libutf8proc" in run("dpkg", "--field", onnx_deb, "Depends")
    assert re.search(
        r"Inst \S+-tensor-onnx", run("apt-get", "--simulate", "install", deb, onnx_deb)
    )
    for package in (deb, onnx_deb):
        run("dpkg", "--extract", package, destdir)
    assert "PATH" not in run("objdump", "-p", *destdir.glob("usr/lib/**/tensor_onnx.so"))

    settings = {"tensor_onnx.library": f"{os.environ['ONNXRUNTIME']}/lib/libonnxruntime.so.1"}
    installation = Installation.around(destdir, "system")
    with Server(settings, installation=installation) as server, server.connect() as db:
        db.execute("CREATE EXTENSION tensor_onnx CASCADE")
        zoo.add(db, "m", zoo.LOOKUP)
        assert db.execute("SELECT onnx_predict('m', '1')::float8").fetchone() == (20,)


@needs_git
def test_the_archive_describes_itself_to_pgxn(archive):
    top = zipfile.Path(archive, f"{archive.stem}/")
    meta = json.loads((top / "META.json").read_text())
    assert {"abstract", "maintainer", "license", "meta-spec"} <= meta.keys()
    assert archive.name == f"{meta['name']}-{meta['version']}.zip"

    controls = {file.name for file in top.iterdir() if file.name.endswith(".control")}
    assert {f"{name}.control" for name in meta["provides"]} == controls
    for extension in meta["provides"].values():
        assert (
            f"default_version = '{extension['version']}'" in (top / extension["file"]).read_text()
        )


@needs_git
@pytest.mark.slow
def test_the_archive_builds_and_runs_the_first_example(archive, tmp_path):
    run("unzip", "-q", archive, cwd=tmp_path)
    build_and_check(tmp_path / archive.stem)


@needs_git
@pytest.mark.slow
def test_a_clone_builds_and_runs_the_first_example(tmp_path):
    run("git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "clone")
    build_and_check(tmp_path / "clone")
