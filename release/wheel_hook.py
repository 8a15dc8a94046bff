"""Compile stormhost into a wheel, for the platform that GOOS and GOARCH name."""

import os
import shutil
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so it suits any libc. Go itself needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
}


class GoBuild(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise SystemExit(
                "stormhost: building from source needs Go (https://go.dev/dl) "
                "on the PATH; a release's wheel needs none"
            )
        target = "/".join(self.go("env", "GOOS", "GOARCH").split())
        if target not in PLATFORMS:
            raise SystemExit(
                f"stormhost: runs on {', '.join(PLATFORMS)}, not on {target}"
            )

        self.scratch = tempfile.TemporaryDirectory()
        binary = os.path.join(self.scratch.name, "stormhost")
        flags = f"-s -w -X main.version=v{self.metadata.version}"
        self.go("build", "-ldflags", flags, "-o", binary, "./cmd/stormhost")

        build_data["shared_scripts"] = {binary: "stormhost"}
        build_data["tag"] = f"py3-none-{PLATFORMS[target]}"
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], path: str) -> None:
        self.scratch.cleanup()

    def go(self, *args: str) -> str:
        env = {**os.environ, "CGO_ENABLED": "0"}
        return subprocess.check_output(["go", *args], cwd=self.root, env=env, text=True)
