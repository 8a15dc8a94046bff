"""Build a release: a wheel and an archive for each platform, and their checksums."""

import argparse
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGETS = ["linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"]


def build_wheel(target: str, out: Path, trim_paths: bool) -> Path:
    goos, goarch = target.split("/")
    env = {**os.environ, "GOOS": goos, "GOARCH": goarch}
    if trim_paths:
        env["GOFLAGS"] = env.get("GOFLAGS", "") + " -trimpath"
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        command = [*pip, "wheel", "--no-deps", "--wheel-dir", scratch, str(ROOT)]
        if subprocess.run(command, env=env).returncode:
            sys.exit(f"could not build the wheel for {target}")
        (wheel,) = Path(scratch).iterdir()
        return Path(shutil.copy(wheel, out))


def build_archive(target: str, wheel: Path) -> Path:
    """Pack the wheel's own binary, so that both downloads hold the same program."""
    release = "-".join(wheel.name.split("-")[:2])
    with zipfile.ZipFile(wheel) as source:
        entry = source.getinfo(f"{release}.data/scripts/stormhost")
        files = {"stormhost": source.read(entry)}
    files.update({doc: (ROOT / doc).read_bytes() for doc in ("LICENSE", "README.md")})

    name = f"{release}-{target.replace('/', '-')}"
    path = wheel.with_name(f"{name}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for file, content in files.items():
            info = tarfile.TarInfo(f"{name}/{file}")
            info.size = len(content)
            info.mode = 0o755 if file == "stormhost" else 0o644
            info.mtime = datetime(*entry.date_time, tzinfo=UTC).timestamp()
            archive.addfile(info, io.BytesIO(content))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument(
        "--target", action="append", choices=TARGETS, help="repeatable; default: all"
    )
    parser.add_argument(
        "--keep-paths",
        action="store_true",
        help="leave source paths in the binary, and so share `go build`'s cache",
    )
    args = parser.parse_args()

    args.out.mkdir(parents=True, exist_ok=True)
    sums = []
    for target in args.target or TARGETS:
        wheel = build_wheel(target, args.out, trim_paths=not args.keep_paths)
        for path in (wheel, build_archive(target, wheel)):
            sums.append(
                f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
            )
            print(path)
    (args.out / "SHA256SUMS").write_text("".join(sums))


if __name__ == "__main__":
    main()
