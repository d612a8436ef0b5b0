"""A10: what a project runs when it is installed."""

from collections.abc import Iterator, Mapping
from posixpath import dirname, join, normpath

from casan_git.audit.rules.package_files import Concern
from casan_git.detect.packages.values import Manifest, Script
from casan_git.model.change import Tree
from casan_git.policy.rule import Rule


def npm_hooks(rule: Rule, tree: Tree, path: str, old: Manifest, new: Manifest) -> Iterator[Concern]:
    before, declared = set(_at_install(rule, old)), {one.alias or one.name for one in new.dependencies}
    commands = {(hook, script.command) for hook, script in before}
    for hook, script in _at_install(rule, new):
        if (hook, script.command) in commands:
            continue
        command = rule.regex("harmless_command").sub("", script.command)
        deed = next((deed for deed, name in rule.tables["deeds"].items() if rule.regex(name).search(command)), "")
        deed = deed or _fetched_tool(rule, command, declared)
        if not deed and (script.name == hook or "install" in hook) and not script.name.startswith("build"):
            deed = _script_file(rule, tree, path, command)
        if deed:
            through = "" if script.name == hook else f" (through {script.name})"
            yield Concern(f"The {hook} script{through} {deed}: {script.command}", script.place, "script")


def _at_install(rule: Rule, manifest: Manifest) -> Iterator[tuple[str, Script]]:
    """Each hook with its own script, and with every script that it runs by name."""
    scripts: Mapping[str, Script] = {script.name: script for script in manifest.scripts}
    for hook in rule.lists["hooks"]:
        pending, seen = [hook], set[str]()
        while pending:
            if (name := pending.pop()) in scripts and name not in seen:
                seen.add(name)
                yield hook, scripts[name]
                for names in rule.regex("runs_scripts").findall(scripts[name].command):
                    pending += (stage + word.strip("\"'") for word in names.split() for stage in ("", "pre", "post"))


def _fetched_tool(rule: Rule, command: str, declared: set[str]) -> str:
    tools = (tool for tool in rule.regex("fetched_tool").findall(command) if tool not in declared)
    return next((f"downloads and runs {tool}" for tool in tools if tool not in rule.lists["install_tools"]), "")


def _script_file(rule: Rule, tree: Tree, path: str, command: str) -> str:
    """A file of the project is judged by what it holds."""
    for groups in rule.regex("script_file").findall(command):
        name = "".join(groups)
        target = normpath(join(dirname(path), name))
        source = next((text for ending in ("", ".js", "/index.js") if (text := tree.read(target + ending))), None)
        if source is None:
            return f"runs {name}, which cannot be read here"
        if rule.regex("risky_source").search(source):
            return f"runs {name}, which uses the network, starts programs or evaluates code"
    return ""


def setup_calls(rule: Rule, old: Manifest, new: Manifest) -> Iterator[Concern]:
    before = {call.command for call in old.scripts}
    for call in new.scripts:
        if call.command not in before and (deed := _deed(rule, call)):
            yield Concern(f"setup.py {deed} when the package is installed: {call.command}", call.place, "script")


def _deed(rule: Rule, call: Script) -> str:
    if rule.regex("python_network").fullmatch(call.name):
        return "uses the network"
    if call.name in ("exec", "eval") and rule.regex("python_hidden").search(call.command):
        return "evaluates hidden code"
    if not rule.regex("python_process").fullmatch(call.name):
        return ""
    if rule.regex("download").search(call.command):
        return "uses the network"
    shell = rule.regex("python_shell").search(f"{call.name} {call.command}")
    return "runs a shell" if shell and not rule.regex("python_build_step").search(call.command) else ""
