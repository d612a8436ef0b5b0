import pytest


@pytest.mark.parametrize(
    ("name", "content", "command"),
    [
        ("config.toml", "Version = 2\nfuture = true\n", "audit --policy .casan"),
        ("signers.toml", "version = 2\n[[people]]\n", "signers list"),
        ("version.lock", "format = 2\n[runtime]\n", "audit --policy .casan"),
        ("init-manifest.json", '{"version": 2, "files": []}', "uninstall"),
    ],
)
def test_a_file_in_a_newer_format_asks_for_an_upgrade_and_stays_as_it_is(repo, name, content, command):
    repo.write({f".casan/{name}": content})
    for line in (command, "init --non-interactive"):
        ran = repo.casan(*line.split())
        assert ran.code == 2 and f"{name}:1" in ran.text and "Upgrade casan." in ran.text, ran.text
    assert (repo.path / ".casan" / name).read_text() == content


def test_a_merge_conflict_is_called_one(repo):
    repo.write({".casan/signers.toml": "[[signers]]\n<<<<<<< HEAD\nname = 'a'\n=======\nname = 'b'\n>>>>>>> topic\n"})
    assert "Resolve the merge conflict" in repo.casan("signers").err
