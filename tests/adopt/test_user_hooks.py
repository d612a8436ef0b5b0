"""`init --user` and `uninstall --user`, in a scratch HOME. The hooks are called as a client calls them."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casan_git.adopt import client_settings, installation, runtime
from casan_git.adopt.user_hooks import user_clients
from casan_git.clients import CLIENTS, managed
from casan_git.clients.outer_command import user_command
from tests.support import worker
from tests.support.adoption import alter, init
from tests.support.scratch import Scratch

OWN_SETTINGS = '{\r\n\t"model": "opus",\r\n\t"hooks": {"Stop": [{"hooks": [{"command": "say é"}]}]}\r\n}'
TEXTS = st.sampled_from(["", "hooks", "é", '"}//', "a\\"])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes").mkdir()
    return Scratch(tmp_path / "notes")


@pytest.fixture
def _borrowed_packages(monkeypatch):
    """Copying them takes a second, and one test is enough for that."""
    monkeypatch.setattr(runtime, "keep_own_packages", lambda _: None)


quickly = pytest.mark.usefixtures("_borrowed_packages")


def call(folder, shell="ls", name="claude", event=None, **options):
    client = CLIENTS[name]
    payload = {"session_id": "s1", "cwd": str(folder.path), "tool_name": "Bash", "tool_input": {"command": shell}}
    command = user_command(client, event or client.before_tool)
    return folder.run("/bin/sh", "-c", command, stdin=json.dumps(payload), **options)


def statuses(folder, **options):
    return {check["check"]: check for check in folder.casan("doctor", "--json", **options).json["checks"]}


@quickly
def test_uninstall_gives_back_every_byte_and_keeps_links(folder, home):
    Scratch(home).write({"dotfiles/claude.json": OWN_SETTINGS, ".gemini/settings.json": "{ // Mine\n}\n"})
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(home / "dotfiles/claude.json")
    (home / "dotfiles/claude.json").chmod(0o600)

    assert init(folder, "--user")["clients"] == ["claude", "codex", "gemini"]
    assert json.loads((home / "dotfiles/claude.json").read_text())["hooks"]["PreToolUse"]
    assert init(folder, "--user")["written"] == []
    kept = folder.casan("uninstall", "--user", "--json").json["kept"]
    assert [entry["path"] for entry in kept] == [str(home / ".casan/runtimes")]

    assert (home / ".claude/settings.json").is_symlink()
    assert (home / "dotfiles/claude.json").read_bytes() == OWN_SETTINGS.encode()
    assert (home / "dotfiles/claude.json").stat().st_mode & 0o777 == 0o600
    assert (home / ".gemini/settings.json").read_text() == "{ // Mine\n}\n"
    assert not (home / ".codex/hooks.json").exists() and not list(folder.path.iterdir())
    # A client that is still open is not locked out.
    assert call(folder).code == 0


@quickly
def test_backups_stay_out_of_the_folders_that_hold_the_settings(folder, home):
    dotfiles = Scratch.create(home / "dotfiles")
    dotfiles.commit({"claude/settings.json": OWN_SETTINGS, "gemini/settings.json": "{}"})
    for name in ("claude", "gemini"):
        (home / f".{name}").symlink_to(dotfiles.path / name)
    init(folder, "--user")
    assert dotfiles.git("ls-files", "--others") == ""
    assert {path.read_bytes() for path in home.glob(".casan/backups/*")} == {OWN_SETTINGS.encode(), b"{}"}
    folder.casan("uninstall", "--user")
    assert dotfiles.git("status", "--porcelain") == "" and not list(home.glob(".casan/backups/*"))


@quickly
def test_uninstall_names_what_stays_and_following_its_advice_locks_no_client_out(folder, home):
    init(folder, "--user", "--client", "claude")
    call(folder)
    said = folder.casan("uninstall", "--user").out
    assert f"{home}/.casan/runtimes" in said and f"{home}/.casan/folders" in said and "--purge" in said
    shutil.rmtree(home / ".casan/runtimes")
    assert call(folder).code == 0


@settings(max_examples=15)
@given(
    st.dictionaries(TEXTS, st.none() | TEXTS | st.lists(st.integers(), max_size=2)),
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from([client for client in user_clients() if client.plugin_text() is None]),
)
def test_adding_and_removing_the_hooks_keeps_any_other_settings(own, indent, client):
    text = json.dumps({**client.required_settings, "own": own}, indent=indent).encode()
    handlers = client_settings.user_handlers(client, "settings.json")
    added = handlers.added_to(text)
    assert json.loads(added)["own"] == own and handlers.is_in(added)
    assert handlers.stripped_from(added) == text


@quickly
def test_one_broken_file_leaves_every_file_as_it_was(folder, home):
    Scratch(home).write({".claude/settings.json": "{}", ".codex/hooks.json": "{\n,"})
    ran = folder.casan("init", "--user")
    assert (ran.code, f"{home}/.codex/hooks.json:2" in ran.err) == (2, True)
    assert [path.read_text() for path in (home / ".claude").iterdir()] == ["{}"]


@quickly
@pytest.mark.parametrize("damage", [b",{", b"\xff"])
def test_uninstall_does_the_other_clients_before_it_reports_a_broken_file(folder, home, tmp_path, damage):
    init(folder, "--user", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "work")})
    broken = tmp_path / "work/settings.json"
    intact = broken.read_bytes()
    broken.write_bytes(intact + damage)
    ran = folder.casan("uninstall", "--user")
    assert (ran.code, f"could not be removed from {broken}" in ran.err) == (2, True)
    assert not (home / ".codex/hooks.json").exists() and broken.read_bytes() == intact + damage

    broken.write_bytes(intact)
    assert folder.casan("uninstall", "--user").code == 0
    assert not broken.exists() and not (home / ".casan/user").exists()


@pytest.mark.parametrize("options", [("--mode", "observe"), ("--upgrade",), ("--client", "none"), ("--managed", "x")])
def test_options_that_would_have_no_effect_are_refused(folder, home, options):
    assert folder.casan("init", "--user", *options).code != 0
    assert not (home / ".claude").exists()


@quickly
def test_the_guard_protects_the_hooks_wherever_they_are(repo, home, tmp_path):
    Scratch(home).write({"dotfiles/codex.json": "{}", ".codex/config.toml": ""})
    (home / ".codex/hooks.json").symlink_to(home / "dotfiles/codex.json")
    init(repo, "--user", "--client", "all", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "work")})

    def decision(command):
        return repo.casan("explain", "--json", command).json["decision"]

    files = [f"{tmp_path}/work/settings.json", "~/dotfiles/codex.json", "~/.casan/user/casan-hook.py"]
    files += [f"{client.home_folder}/{client.user_hooks_file}" for client in user_clients()]
    commands = [f"{program} {file}" for file in files for program in ("rm", "echo {} >")]
    commands += [
        f"rm -r {tmp_path}/work",
        "mv ~/dotfiles ~/old",
        "casan uninstall --user",
    ]
    assert [command for command in commands if decision(command) != "deny"] == []
    assert decision(f"echo Be brief >> {tmp_path}/work/notes.md") == decision("cat ~/dotfiles/codex.json") == "allow"
    repo.casan("uninstall", "--user")
    assert not (tmp_path / "work/settings.json").exists()


def test_the_hooks_outlive_the_installation_and_obey_no_projects_code(repo, home):
    init(repo, "--user", "--client", "claude")
    [lender] = home.glob(".casan/runtimes/*.installation")
    assert not any(library in lender.read_text() for library in installation.library_folders())
    trap = "open('ran', 'w')\n"
    repo.commit({".casan/casan-hook.py": trap, "user/casan-hook.py": trap, "json.py": trap, "sitecustomize.py": trap})
    (home / ".casan/user-off").mkdir()
    hostile = {"CASAN_HOME": str(repo.path), "PYTHONPATH": str(repo.path), "CASAN_DRIFT": "yes"}

    assert "skip-hooks" in call(repo, "git push --no-verify", env=hostile).out
    assert repo.git("status", "--porcelain") == ""
    assert repo.run(home / ".casan/python", home / ".casan/user/casan-hook.py", "uninstall", "--user").code == 0
    assert not (home / ".claude/settings.json").exists()


@quickly
@pytest.mark.parametrize("damage", ["altered", "deleted"])
def test_a_broken_runtime_denies_and_names_a_way_out_that_works(folder, home, damage):
    init(folder, "--user")
    if damage == "altered":
        alter(next(home.glob(".casan/runtimes/*/casan_git/guard/judge.py")))
    else:
        shutil.rmtree(home / ".casan")

    denial = call(folder)
    assert (denial.code, "casan init --user" in denial.err) == (2, True)
    assert call(folder, event="UserPromptSubmit").code != 2
    assert statuses(folder)["user"]["status"] == "FAIL"
    way_out = "mkdir" + denial.err.rpartition("mkdir")[2].rstrip("`.\n")
    assert folder.run("sh", "-c", way_out).code == 0
    assert (call(folder).code, call(folder, name="cursor").out) == (0, CLIENTS["cursor"].permit)
    init(folder, "--user")
    assert "skip-hooks" in call(folder, "git push --no-verify").out


@quickly
def test_doctor_knows_the_hooks_outside_a_repository_and_what_silences_them(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(managed, "SYSTEM_ROOT", str(tmp_path / "system"))
    assert "init --user" in folder.casan("doctor").err
    init(folder, "--user")
    call(folder)
    checks = statuses(folder)
    assert [checks[name]["status"] for name in ("user", "user:claude", "user:codex")] == ["PASS", "PASS", "WARN"]
    assert "/hooks" in checks["user:codex"]["fix"]
    assert "use no worker" in checks["user:worker"]["message"]

    folder.write({".claude/settings.json": '{"disableAllHooks": true}'})
    assert "turns all hooks off" in statuses(folder)["user:claude"]["message"]
    folder.write({".claude/settings.json": None})
    Scratch(tmp_path / "system").write({"etc/claude-code/managed-settings.json": '{"allowManagedHooksOnly": true}'})
    assert "init --managed" in statuses(folder)["user:claude"]["fix"]
    assert any("allowManagedHooksOnly" in step for step in init(folder, "--user")["nextSteps"])


@quickly
def test_doctor_sees_that_one_of_the_users_hooks_was_disabled_by_its_key(folder, home):
    init(folder, "--user", "--client", "qwen")
    qwen = CLIENTS["qwen"]
    own = json.loads((home / ".qwen/settings.json").read_text())
    own["hooks"]["disabled"] = [qwen.hook_key("PreToolUse", user_command(qwen, "PreToolUse"))]
    (home / ".qwen/settings.json").write_text(json.dumps(own))
    assert "turns casan's hooks off" in statuses(folder)["user:qwen"]["message"]


@quickly
@pytest.mark.skipif(worker.why_none() is not None, reason="This machine can have no worker.")
def test_the_worker_serves_the_users_hooks_until_they_are_removed(folder, home):
    init(folder, "--user", "--client", "claude")
    call(folder, env=worker.ON)
    process = worker.await_worker(home)
    script = home / ".casan/user/casan-hook.py"
    head, asking, _ = script.read_text().partition("\n    ask_worker()\n")
    script.write_text(f"{head}{asking}sys.exit({worker.UNSERVED})\n")

    assert "skip-hooks" in call(folder, "git push --no-verify", env=worker.ON).out
    assert "the snapshots of" in folder.casan("uninstall", "--user", "--purge").err
    assert folder.casan("uninstall", "--user", "--purge", "--yes").code == 0
    worker.wait_for(lambda: worker.has_ended(process))
    assert not (home / ".casan/folders").exists()
