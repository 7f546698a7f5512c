"""What `make install` and the package give, used away from the checkout."""

import re
import stat

import pytest

from support.installed import VERSION, Installed, make
from support.paths import OPTIMISED, ROOT
from support.program import Program


@pytest.fixture(params=["installed", pytest.param("unpacked", marks=pytest.mark.slow)])
def either(request):
    return request.getfixturevalue(request.param)


def test_the_program_runs_the_demo(either, tmp_path):
    either.check_demo(tmp_path)


def test_the_example_builds_with_pkg_config(either, tmp_path):
    either.check_pkg_config(tmp_path)


def test_the_example_builds_with_cmake_as_the_manual_says(either, tmp_path):
    lines = re.search(r"```cmake\n(.*?)```", (ROOT / "docs/c-api.md").read_text(), re.DOTALL)[1]
    start = "cmake_minimum_required(VERSION 3.22)\nproject(seal C)\n"
    (tmp_path / "CMakeLists.txt").write_text(start + lines)
    (tmp_path / "seal.c").write_bytes(either.example.read_bytes())
    cmake = Program("cmake")
    cmake.ok("-B", "build", f"-DCMAKE_PREFIX_PATH={either.prefix}", cwd=tmp_path)
    cmake.ok("--build", "build", cwd=tmp_path)
    either.check_example(tmp_path / "build/seal")


@pytest.mark.parametrize("name", ["bin/selvage", "lib/libselvage.so"])
def test_the_binaries_are_hardened(either, name):
    options = ("--wide", "--file-header", "--segments", "--dynamic", "--dyn-syms")
    elf = Program("readelf", *options).ok(either.prefix / name).stdout
    assert re.search(r"Type: +DYN", elf)
    assert "GNU_RELRO" in elf
    assert "BIND_NOW" in elf
    assert re.search(r"GNU_STACK .* RW ", elf)
    assert "__stack_chk_fail" in elf
    assert re.search(r"__\w+printf_chk", elf)
    assert not re.search("RPATH|RUNPATH|TEXTREL", elf)


def test_the_library_is_named_for_its_major_version(either):
    soname = f"libselvage.so.{VERSION.split('.')[0]}"
    assert (
        f"soname: [{soname}]" in Program("readelf", "-d").ok(either.prefix / "lib" / soname).stdout
    )


def test_destdir_stages_for_another_prefix_and_uninstall_takes_only_its_own(tmp_path):
    staged = Installed(tmp_path / "opt/pq")
    (staged.prefix / "share/selvage").mkdir(parents=True)
    (staged.prefix / "share/selvage/notes").touch()
    where = (f"DESTDIR={tmp_path}", "PREFIX=/opt/pq/")
    Program("sh", "-c", 'umask 077; exec "$@"', "sh", *make.prefix).ok("install", *where)

    assert not (OPTIMISED / "install_manifest.txt").exists()
    assert "libdir=/opt/pq/lib\n" in (staged.prefix / "lib/pkgconfig/selvage.pc").read_text()
    unit = (staged.prefix / "lib/systemd/system/selvage-signer.service").read_text()
    assert 'ExecStart="/opt/pq/bin/selvage" ' in unit
    for path in staged.prefix.rglob("*"):
        assert path.stat().st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH, path
        assert path.is_dir() or str(tmp_path).encode() not in path.read_bytes(), path

    make.ok("uninstall", *where)
    assert staged.files() == {"share/selvage/notes"}
    assert not (staged.prefix / "include/selvage").exists()
    assert "pass the PREFIX and DESTDIR" in make("uninstall", *where).stderr


@pytest.mark.slow
def test_the_package_has_what_install_has_in_debians_places(installed, unpacked):
    assert installed.files() - unpacked.files() == {
        "share/man/man1/selvage.1",
        "share/man/man1/selvage-net.1",
        "share/zsh/site-functions/_selvage",
        "share/selvage/manifest",
    }
    assert unpacked.files() - installed.files() == {
        "share/man/man1/selvage.1.gz",
        "share/man/man1/selvage-net.1.gz",
        "share/zsh/vendor-completions/_selvage",
        "share/doc/selvage/copyright",
    }
    assert ".symtab" not in Program("readelf", "-S").ok(unpacked.prefix / "bin/selvage").stdout


@pytest.mark.slow
def test_the_package_names_what_it_needs(package):
    dpkg = Program("dpkg-deb")
    assert dpkg.ok("--field", package, "Version").stdout == f"{VERSION}\n"
    depends = dpkg.ok("--field", package, "Depends").stdout
    for library in ("libssl", "libcurl", "libmicrohttpd", "libnghttp2", "libsqlite3"):
        assert library in depends
    assert dpkg.ok("--info", package, "triggers").stdout == "activate-noawait ldconfig\n"
