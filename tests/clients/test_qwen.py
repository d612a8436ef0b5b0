"""What keeps Qwen Code from running casan's hooks, and what its transcript still holds."""

import json

import pytest

from casan_git.clients import CLIENTS, hook_command
from casan_git.clients.settings import find_settings_obstacles
from casan_git.git.repo import Repo
from tests.support.scratch import Scratch

QWEN = CLIENTS["qwen"]
COMMAND = "bash /Users/someone/scripts/audited-shell.sh"
PROMPT_HOOK_KEY = "v1:UserPromptSubmit:*:0ae4d415c175df71"
"""The client's manual gives this digest for that command."""


@pytest.mark.parametrize(("key", "count"), [(PROMPT_HOOK_KEY, 1), ("v1:UserPromptSubmit:*:0123456789abcdef", 0)])
def test_only_disabling_casans_own_hook_is_an_obstacle(repo, home, monkeypatch, key, count):
    monkeypatch.setattr(hook_command, "hook_command", lambda *_: COMMAND)
    Scratch(home).write({".qwen/settings.json": json.dumps({"hooks": {"disabled": [key]}})})
    assert len(list(find_settings_obstacles(QWEN, str(repo.path)))) == count


@pytest.mark.parametrize(
    ("folder_mark", "approval", "is_trusted"),
    [
        (None, None, False),
        (None, "approved", True),
        ("TRUST_FOLDER", None, True),
        ("TRUST_FOLDER", "rejected", False),
        ("DO_NOT_TRUST", "approved", False),
    ],
)
def test_the_hooks_need_an_approval_or_a_trusted_folder(repo, home, folder_mark, approval, is_trusted):
    files = {
        "settings.json": {"security": {"folderTrust": {"enabled": folder_mark is not None}}},
        "trustedFolders.json": {str(repo.path): folder_mark},
        "hookApprovals.json": {str(repo.path): {"status": approval}},
    }
    Scratch(home).write({f".qwen/{name}": json.dumps(content) for name, content in files.items()})
    with Repo(str(repo.path)) as opened:
        assert (QWEN.reasons_for_distrust(opened, str) == []) == is_trusted


def test_a_call_on_a_rewound_branch_is_no_longer_in_the_conversation():
    def entry(uuid, parent, call_id):
        return json.dumps(
            {"uuid": uuid, "parentUuid": parent, "message": {"parts": [{"functionCall": {"id": call_id}}]}}
        )

    transcript = "\n".join([entry("a", None, "kept"), entry("b", "a", "rewound"), entry("c", "a", "new")])
    assert QWEN.read_live_calls(transcript.encode()) == {"kept": True, "rewound": False, "new": True}
