"""The build backend that pip calls. The wheel holds what `cmake --install` installs, and no Python."""

import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
STEM = f"{PROJECT['name']}-{PROJECT['version']}"
# libcukiln is the only part that is not static. The oldest glibc for it is that of the machine that builds it.
TAG = "py3-none-linux_x86_64"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    """The setting `build-dir` names a finished build to take the files from."""
    with tempfile.TemporaryDirectory() as scratch:
        build = (config_settings or {}).get("build-dir")
        if not build:
            build = f"{scratch}/build"
            run("cmake", "-B", build, "-G", "Ninja")
            run("cmake", "--build", build)
        root = Path(scratch, "wheel")
        data, information = root / f"{STEM}.data", root / f"{STEM}.dist-info"
        run("cmake", "--install", build, "--strip", "--prefix", data / "data")
        (data / "data/bin").rename(data / "scripts")
        information.mkdir()
        fields = {
            "Metadata-Version": "2.1",
            "Name": PROJECT["name"],
            "Version": PROJECT["version"],
            "Summary": PROJECT["description"],
            "License": "MIT",
        }
        (information / "METADATA").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
        (information / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: cukiln\nRoot-Is-Purelib: false\nTag: {TAG}\n"
        )
        run(sys.executable, "-m", "wheel", "pack", root, "--dest-dir", wheel_directory)
    return f"{STEM}-{TAG}.whl"


def build_sdist(sdist_directory: str, config_settings: Mapping[str, str] | None = None) -> str:
    information = f"{STEM}/PKG-INFO:Metadata-Version: 2.1\nName: {PROJECT['name']}\nVersion: {PROJECT['version']}\n"
    archive = Path(sdist_directory, f"{STEM}.tar.gz")
    run("git", "archive", f"--prefix={STEM}/", f"--add-virtual-file={information}", "-o", archive, "HEAD")
    return archive.name
