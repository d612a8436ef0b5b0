import json

import pytest

from casan_git.audit.engine import AuditOptions, Engine
from casan_git.model.change import Change, FileChange
from casan_git.policy.policy import Policy


def is_reported(old, new):
    texts = [json.dumps({"mcpServers": servers}) for servers in (old, new)]
    outcome = Engine(Policy({}), AuditOptions()).judge(Change([FileChange.from_text(".mcp.json", *texts)]))
    assert not outcome.unread
    return any(finding.rule == "G2" for finding in outcome.findings)


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("/mcp", "/mcp?experimental=1", True),
        ("/mcp", "/mcp/acme/shop", False),
        ("/mcp/", "/mcp/acme?tools=a,b", True),
        ("/mcp?a=1", "/mcp?a=1&b=2", True),
        ("", "?a=1", True),
        ("", "/stranger/mcp", True),
        ("", ".example.org/mcp", True),
        ("/acme/mcp", "/stranger/mcp", True),
        ("/acme", "/acme-stranger", True),
        ("/acme", "/acme/../stranger", True),
        ("/acme", "/acme/%2e%2e/stranger", True),
        ("/mcp/readonly", "/mcp", True),
        ("/mcp?readonly=1", "/mcp", True),
        ("/mcp?readonly=1", "/mcp?readonly=1&readonly=0", True),
        ("/mcp", "/mcp?key=${GITHUB_TOKEN}", True),
        ("/mcp", "/mcp?upstream=example.org", True),
    ],
)
def test_an_address_that_is_only_extended_is_the_same_server(old, new, reported):
    host = "https://mcp.example.com"
    assert is_reported({"docs": {"url": host + old}}, {"docs": {"url": host + new}}) is reported


def test_a_second_server_below_the_first_is_reported():
    docs = {"docs": {"url": "https://mcp.example.com/mcp"}}
    assert is_reported(docs, {**docs, "more": {"url": "https://mcp.example.com/mcp/more"}})
