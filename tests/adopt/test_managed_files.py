"""`init --managed` writes an administrator's files into a folder, and nowhere else."""

import json
import os
from pathlib import Path

import pytest

from casan_git.clients import CLIENTS, managed, outer_command
from casan_git.clients.settings import command_in, load_settings
from tests.support.adoption import init
from tests.support.scratch import Scratch


@pytest.fixture(autouse=True)
def _casan_is_not_installed(tmp_path, monkeypatch):
    monkeypatch.setattr(managed, "SYSTEM_ROOT", str(tmp_path / "system"))
    monkeypatch.setattr(outer_command, "MACHINE_PROGRAMS", (str(tmp_path / "bin/casan"),))


def test_each_file_denies_calls_where_casan_is_missing_and_doctor_says_so(tmp_path, home):
    place = Scratch(tmp_path)
    files = init(place, "--managed", "out")["files"]
    assert sorted(os.listdir(tmp_path)) == ["out"] and sorted(os.listdir(home)) == [".casan", ".gitconfig"]
    assert files[0]["windows"] == r"C:\Program Files\ClaudeCode\managed-settings.d\casan.json"

    for file in files:
        client = CLIENTS[file["client"]]
        [entry] = load_settings(str(tmp_path / file["file"]))["hooks"][client.before_tool]
        ran = place.run("sh", "-c", command_in(client, entry.get("hooks", [entry])[0]), stdin="{}")
        assert (ran.code, ran.out.strip()) == (
            client.denial(ran.err.strip()).code,
            client.denial(ran.err.strip()).stdout,
        )
        place.write({f"system{file['linux']}": (tmp_path / file["file"]).read_bytes()})
    checks = place.casan("doctor", "--json").json["checks"]
    assert [(check["check"], check["status"]) for check in checks] == [
        (f"managed:{f['client']}", "FAIL") for f in files
    ]
    assert all("administrator to install" in check["fix"] for check in checks)

    place.write({"system/etc/claude-code/managed-settings.json": json.dumps({"disableAllHooks": True})})
    assert "turns all hooks off" in place.casan("doctor", "--json").json["checks"][0]["message"]


def test_it_overwrites_nobodys_file_and_installs_nothing(tmp_path, monkeypatch):
    place = Scratch(tmp_path)
    place.write({"out/codex/requirements.toml": "mine = true\n"})
    assert "did not write it" in place.casan("init", "--managed", "out").err
    assert [path.name for path in Path(tmp_path, "out").iterdir()] == ["codex"]

    codex = type(CLIENTS["codex"])
    monkeypatch.setattr(codex, "managed_file", codex.managed_file._replace(linux=str(tmp_path / "etc/codex")))
    assert "never installs" in place.casan("init", "--managed", "etc").err
    assert not (tmp_path / "etc").exists()
