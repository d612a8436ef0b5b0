"""The text of `.casan/casan-hook.py`: a release's `launch/hook_script.py`, with each client's replies filled in."""

import json
import os

from casan_git.clients import CLIENTS
from casan_git.clients.client import SELF_SUFFICIENT_EXIT_CODE
from casan_git.clients.replies import HookDecision
from casan_git.model.files import read_file

ClientReplies = dict[str, dict[str, str]]

# Other releases find the script and its table by these, so they must not change.
_SCRIPT = os.path.join("launch", "hook_script.py")
_FETCH_SCRIPT = os.path.join("launch", "fetch_script.py")
_TABLE_START = 'CLIENT_REPLIES: "dict[str, dict[str, str]]" = '


def client_replies() -> ClientReplies:
    """What the script tells each client when it cannot run casan: the same as casan itself would."""
    replies = {}
    for client in CLIENTS.values():
        denial = client.reply(client.before_tool, "before", HookDecision("block", "<reason>"))
        replies[client.name] = {
            "events": " ".join(client.before_tool_events).lower(),
            "prompts": " ".join(event for event, stage in client.events.items() if stage == "prompt").lower(),
            "deny": denial.stdout,
            "exit": str(denial.code),
            "allow": client.permit,
        }
    return replies


def has_script(package_folder: str) -> bool:
    return os.path.isfile(os.path.join(package_folder, _SCRIPT))


def fetch_script_in(package_folder: str) -> bytes | None:
    """`.casan/casan-fetch.py`. Returns None for a release that has none."""
    path = os.path.join(package_folder, _FETCH_SCRIPT)
    if not os.path.isfile(path):
        return None
    return read_file(path)


def render_script(package_folder: str, replies: ClientReplies) -> bytes:
    source = read_file(os.path.join(package_folder, _SCRIPT)).decode()
    # JSON that holds only objects and strings is Python too.
    table = json.dumps(replies, indent=4, sort_keys=True)
    return source.replace(_TABLE_START + "{}", _TABLE_START + table).encode()


def replies_in(script: bytes) -> ClientReplies | None:
    """The table in a script of another release, which may know other clients, or word a denial differently.

    Returns None unless the table is plain data, and still stops the tool calls of each client that we know.
    """
    table_text = script.decode(errors="replace").partition(_TABLE_START)[2]
    try:
        table, _ = json.JSONDecoder().raw_decode(table_text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(table, dict):
        return None
    own_table = client_replies()
    for name, replies in table.items():
        if not isinstance(replies, dict) or not all(isinstance(text, str) for text in replies.values()):
            return None
        if not {"events", "deny", "exit", "allow"} <= replies.keys():
            return None
        if name in own_table and not _stops_tool_calls(replies, own_table[name]):
            return None
    return table


def _stops_tool_calls(replies: dict[str, str], own_replies: dict[str, str]) -> bool:
    main_event = own_replies["events"].split()[0]
    if main_event not in replies["events"].split() or replies["exit"] != own_replies["exit"]:
        return False
    if own_replies["exit"] == str(SELF_SUFFICIENT_EXIT_CODE):
        return True
    # This client goes by what is printed, so other words may be no denial.
    return replies["deny"] == own_replies["deny"]


def render_first_release_script(package_folder: str) -> bytes | None:
    """The script of casan 0.1.0, which joined it from two files. Returns None for any other release."""
    preamble_path = os.path.join(package_folder, "preamble.py")
    if not os.path.isfile(preamble_path):
        return None
    bootstrap = read_file(os.path.join(package_folder, "bootstrap.py"))
    return b"%s\n\nstart(r'''%s''')\n" % (read_file(preamble_path), bootstrap)
