"""A client that loads casan as a plugin: the file is written, protected and removed as a whole."""

import pytest

from casan_git.clients import CLIENTS
from tests.support.adoption import adopt, call_hook, init

NAMES = [name for name, client in CLIENTS.items() if client.plugin_text()]
PATHS = [CLIENTS[name].settings_path for name in NAMES]


def test_a_plugin_is_governed_from_init_to_uninstall(repo):
    init(repo, "--client", ",".join(NAMES))
    repo.git("add", "--all")
    audit = repo.casan("audit", "--staged", "--json")
    assert [finding for rule in audit.json["rules"] for finding in rule["findings"] if finding["path"] in PATHS] == []
    adopt(repo)

    for name, path in zip(NAMES, PATHS, strict=True):
        assert call_hook(repo, name, shell=f"echo > {path}").code == 2
        repo.write({path: CLIENTS[name].plugin_text().replace("if (code === 2)", "if (eval(code))")})
    repo.git("add", "--all")
    audit = repo.casan("audit", "--staged", "--json")
    for rule in ("G2", "G3"):
        assert sorted(finding["path"] for finding in audit.findings(rule)) == sorted(PATHS)
    checks = {check["check"]: check["status"] for check in repo.casan("doctor", "--json").json["checks"]}
    assert {checks[name] for name in NAMES} == {"FAIL"}
    assert {route["status"] for route in repo.casan("prompt", "verify", "--json").json["clients"]} == {"FAIL"}

    init(repo, "--hooks")
    assert repo.git("diff", "HEAD", "--", *PATHS) == ""
    assert repo.casan("uninstall", "--yes").code == 0
    assert not any((repo.path / path).exists() for path in PATHS)


@pytest.mark.parametrize("name", NAMES)
def test_a_file_of_the_project_in_the_plugins_place_is_left_alone(repo, name):
    path = CLIENTS[name].settings_path
    repo.commit({path: "export const ours = 1;\n"})
    ran = repo.casan("init", "--client", name)
    assert ran.code != 0 and "needs another name" in ran.text
    assert (repo.path / path).read_text() == "export const ours = 1;\n"
