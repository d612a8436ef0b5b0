import pytest

from casan_git.model.errors import PolicyError
from casan_git.policy.document import parse
from casan_git.policy.workflow import Scope, read_workflow


def read(text):
    return read_workflow(parse(".casan/workflow.yml", text.encode()))


def test_scopes_may_be_tables_or_lists_and_descriptions_are_allowed():
    text = "version: 1\nnodes:\n- {id: a, knowledge_domain: {exclude: [hr/]}, files: [src/]}\n- {id: b, files: []}"
    first, second = read(text).nodes
    assert (first.knowledge, first.files) == (Scope(("**",), ("hr/",)), Scope(("src/",), ()))
    assert second.knowledge is None
    assert not second.files.covers("src/app.py")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("nodes:\n- id: a\n  action: [edit]", 3, "Did you mean 'actions'?"),
        ("nodes:\n- id: a\n  files:\n    includes: [src/]", 4, "Did you mean 'include'?"),
        ("nodes:\n- id: a\n- id: a", 3, "already a node"),
        ("nodes:\n- actions: [edit]", 2, "no id"),
        ("nodes:\n- id: a\n  actions: ['']", 3, "empty"),
        ("nodes:\n- id: a\n  knowledgeDomain: [x]\n  knowledge_domain: [x]", 4, "another spelling"),
        ("nodes: [plan]", 1, "expected a table"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, words):
    with pytest.raises(PolicyError) as caught:
        read(text)
    assert caught.value.cause.startswith(f".casan/workflow.yml:{line}:")
    assert words in f"{caught.value.cause} {caught.value.fix}"


def test_a_node_knows_its_line_in_a_file_as_windows_saves_it():
    saved = "nodes:\r\n- id: a\r\n- id: b\r\n".encode("utf-16")
    assert [node.line for node in read_workflow(parse(".casan/workflow.yml", saved)).nodes] == [2, 3]
