"""Collect the shell commands in a repository's docs, scripts and CI files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

import yaml
from tree_sitter import Node

from benchmarks.timing import run
from casan_git.detect.shell.syntax import parse, text_of

_FENCE = re.compile(r"^ *```+ *(\w[\w-]*)?[^\n]*\n(.*?)^ *```", re.M | re.S)
_DIRECTIVE = re.compile(r"^\.\. (?:code-block|code|sourcecode):: *(\w*)\n((?:\n| +.*\n)+)", re.M)
_PROMPTED = re.compile(r"^ *[$%] +((?:.*\\\n)*.*)", re.M)
_RECIPE = re.compile(r"^\t[@-]*((?:.*\\\n)*.*)", re.M)
_IMAGE_STEP = re.compile(r"^RUN +(?:--\S+[\s\\]+)*((?:.*\\\n)*.*)", re.M)
_SHELLS = {"sh", "bash", "zsh", "shell", "console", "shell-session"}
_CI_FILES = (".github/", ".gitlab-ci", ".circleci/", ".travis.yml", "azure-pipelines")
_CI_KEYS = {"run", "script", "before_script", "after_script", "install", "before_install"}
_STATEMENTS = {"command", "pipeline", "list", "redirected_statement"}


def commands_of(repo: Path) -> Iterator[tuple[str, str]]:
    """Each statement, with the path of its file. A statement inside a function, a loop or a branch stands alone."""
    for name in run(repo, "git", "ls-files", "-z").split("\0"):
        if (repo / name).is_file() and not name.endswith(".j2"):
            for script in _scripts(name, repo / name):
                yield from ((name, command) for command in _statements(parse(script)[0]))


def _scripts(name: str, path: Path) -> Iterator[str]:
    text = path.read_text(errors="replace")
    if path.suffix in (".md", ".mdx", ".markdown", ".rst"):
        for language, block in _FENCE.findall(text) + _DIRECTIVE.findall(text):
            yield from _PROMPTED.findall(block) or [dedent(block)] * (language in _SHELLS)
    elif path.suffix in (".sh", ".bash") or re.match(r"#!.*\b(ba)?sh\b", text):
        yield text
    elif path.suffix in (".yml", ".yaml") and name.startswith(_CI_FILES):
        for script in _ci_scripts(yaml.compose(text)):
            yield re.sub(r"\$\{\{.*?\}\}", "value", script)
    elif path.name == "Makefile":
        yield from (re.sub(r"\$\((\w+)\)", r"${\1}", line).replace("$$", "$") for line in _RECIPE.findall(text))
    elif path.name.startswith("Dockerfile"):
        yield from _IMAGE_STEP.findall(text)
    elif name in ("package.json", "composer.json"):
        yield from (script for script in json.loads(text).get("scripts", {}).values() if isinstance(script, str))


def _ci_scripts(node: yaml.Node | None, key: str = "") -> Iterator[str]:
    if isinstance(node, yaml.MappingNode):
        for name, value in node.value:
            if name.value != "with":
                yield from _ci_scripts(value, str(name.value))
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _ci_scripts(item, key)
    elif node and key in _CI_KEYS:
        yield node.value


def _statements(node: Node) -> Iterator[str]:
    if node.type not in _STATEMENTS:
        for child in node.named_children:
            yield from _statements(child)
    elif not node.has_error:
        yield text_of(node)
