import json
import os
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.lab import RECORDED
from tests.support.scratch import Scratch


class Lab(Scratch):
    """A repository whose Lima is the stand-in."""

    @property
    def lima(self):
        return Path(self.env["CASAN_HOME"]) / "lima"

    def guest(self, recorded="npm-threat", **script):
        (self.lima / "script.json").write_text(json.dumps({"recorded": str(RECORDED / recorded), **script}))

    def run_experiment(self, *words):
        return self.casan("lab", "run", *words, "--backend", "lima", "--json")

    @property
    def instances(self):
        return sorted(path.name.partition("-")[0] for path in self.lima.glob("*-*"))


@pytest.fixture
def lab(repo, home, monkeypatch):
    # Lima's socket paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "lima").mkdir()
        Path(folder, "cache").symlink_to(home / ".casan/cache")
        program = Path(folder, "limactl")
        stand_in = f'"{sys.executable}" "{Path(__file__).with_name("limactl.py")}"'
        program.write_text(f'#!/bin/sh\n[ "$1" = --version ] || exec {stand_in} "$@"\n')
        program.chmod(0o755)
        monkeypatch.setenv("CASAN_HOME", folder)
        lab = Lab(repo.path, {"CASAN_HOME": folder, "PATH": folder + os.pathsep + os.environ["PATH"]})
        lab.guest()
        built = lab.casan("lab", "image", "build", "--backend", "lima")
        assert built.code == 0, built.text
        yield lab
