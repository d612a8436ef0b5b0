"""The chain of model gateways: write its settings, check them, and start a link. It is not a security boundary."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from string import Template
from typing import NamedTuple

from casan_git.detect.redact import redact
from casan_git.lab.host.inventory import Tool, inventory
from casan_git.lab.host.listeners import Listener, is_loopback, listeners
from casan_git.lab.shipped import shipped_document
from casan_git.lab.templates import filled, write_all
from casan_git.model.errors import CasanError, PolicyError
from casan_git.policy.catalogue import built_in
from casan_git.policy.document import MAX_BYTES, Node, decode, read_path, too_large

PASS, WARN, FAIL = "PASS", "WARN", "FAIL"

_SECRET_NAME = re.compile(r"(?i)(?:key|key_id|secret|token|password|authorization)$")
_NO_SECRET = re.compile(r"(?i)os\.environ/\w+|true|false|")
_SETTING = re.compile(r"(?:export\s+)?([A-Za-z_]\w*)\s*=(.*)")


class Link(NamedTuple):
    tool: Tool
    hosts: tuple[str, ...]
    ports: tuple[str, ...]
    needs: tuple[str, ...]
    fixed: Mapping[str, str]
    config: str
    config_needs: tuple[str, ...]
    config_includes: tuple[str, ...]
    start: tuple[str, ...]

    @property
    def settings_file(self) -> str:
        return f"{self.tool.name}.env"


class Check(NamedTuple):
    status: str
    link: str
    what: str
    fix: str = ""


def chain() -> dict[str, Link]:
    return {name: _link(name, node) for name, node in shipped_document("host/gateway.yaml").members().items()}


def write_chain(folder: str, ports: Mapping[str, int], overwrite: bool) -> list[str]:
    chosen = {name: ports.get(name, link.tool.port) for name, link in chain().items()}
    if len(set(chosen.values())) < len(chosen):
        raise CasanError("Two links of the chain would share a port.", "Give each its own with --port NAME=PORT.")
    return write_all(folder, filled("host/templates", chosen), overwrite)


def check_chain(folder: str) -> list[Check]:
    sockets = listeners()
    return [check for link in chain().values() for check in _checks(folder, link, sockets)]


def start_command(folder: str, link: Link) -> tuple[list[str], dict[str, str]]:
    """The command and its environment, if the whole chain passes its check."""
    name = link.tool.name
    if failed := next((check for check in check_chain(folder) if check.status == FAIL), None):
        raise CasanError(f"{name} was not started. {failed.link}: {failed.what}.", failed.fix)
    if unset := _unset(link):
        raise CasanError(f"{name} was not started: set {' and '.join(unset)}.", "Keys come from the environment only.")
    if not (program := link.tool.path):
        raise CasanError(f"{name} is not installed.", f"Run `{link.tool.install}`.")
    settings = _settings(folder, link)
    arguments = [Template(word).substitute(settings, folder=folder) for word in link.start]
    return [os.path.abspath(program), *arguments], {**os.environ, **settings}


def _checks(folder: str, link: Link, sockets: Sequence[Listener]) -> Iterator[Check]:
    name, settings = link.tool.name, _settings(folder, link)
    faults = [
        *_address_faults(link, settings),
        *_key_faults(link, settings),
        *_written_keys(name, link.settings_file, settings),
        *(_config_faults(folder, link) if link.config else ()),
    ]
    yield from faults or [Check(PASS, name, "it is set to bind only loopback, and its files hold no key")]
    if unset := _unset(link):
        yield Check(WARN, name, f"not set here: {', '.join(unset)}", "Set that where you start it.")
    ports = {settings.get(variable, "").lstrip("0") for variable in link.ports}
    own = [socket for socket in sockets if str(socket.port) in ports]
    for socket in own:
        if is_loopback(socket.host):
            yield Check(PASS, name, f"{socket} listens on loopback")
        else:
            fix = f"Stop that server, and use `casan lab gateway start {name}`."
            yield Check(FAIL, name, f"{socket} can be reached from other machines", fix)
    if not own:
        fix = f"casan lab gateway start {name}" if link.tool.path else link.tool.install
        yield Check(WARN, name, "it is not running", fix)


def _address_faults(link: Link, settings: Mapping[str, str]) -> Iterator[Check]:
    name, file = link.tool.name, link.settings_file
    for variable in link.hosts:
        if not is_loopback(settings.get(variable, "")):
            yield Check(FAIL, name, f"{variable} in {file} is not a loopback address", f"Set {variable}=127.0.0.1.")
    for variable in link.ports:
        port = settings.get(variable, "")
        if not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 1 << 16):
            yield Check(FAIL, name, f"{variable} in {file} is not a port", "Give it a number from 1 to 65535.")


def _key_faults(link: Link, settings: Mapping[str, str]) -> Iterator[Check]:
    name, file = link.tool.name, link.settings_file
    for variable, value in link.fixed.items():
        if settings.get(variable) != value:
            yield Check(FAIL, name, f"{variable} in {file} is not {value}", f"Set {variable}={value}.")
    # `_written_keys` reports any other value.
    for variable in (one for one in link.needs if one in settings and _NO_SECRET.fullmatch(settings[one])):
        yield Check(FAIL, name, f"{variable} in {file} would replace the environment's key", "Remove that line.")


def _config_faults(folder: str, link: Link) -> Iterator[Check]:
    entries = dict(_entries(read_path(_existing(folder, link.config), link.config)))
    yield from _written_keys(link.tool.name, link.config, entries)
    for entry in {entry.partition(".")[0] for entry in entries} & set(link.config_includes):
        fix = "Move their content into it."
        yield Check(FAIL, link.tool.name, f"`{entry}` in {link.config} names files that were not checked", fix)
    for entry in link.config_needs:
        # LiteLLM asks for no key at all if the variable is unset.
        value = entries.get(entry, "")
        if value.removeprefix("os.environ/") not in link.needs and _NO_SECRET.fullmatch(value):
            fix = "`casan lab gateway write --force` restores it."
            yield Check(FAIL, link.tool.name, f"{link.config} lacks {entry}, so any local program could use it", fix)


def _written_keys(name: str, file: str, entries: Mapping[str, str]) -> Iterator[Check]:
    scanner = built_in().scanner()
    for entry, value in entries.items():
        if (_SECRET_NAME.search(entry) and not _NO_SECRET.fullmatch(value)) or redact(value, scanner) != value:
            fix = "Take it out, and set it in the environment."
            yield Check(FAIL, name, f"{redact(entry, scanner)} in {file} holds a key", fix)


def _entries(node: Node) -> Iterator[tuple[str, str]]:
    if isinstance(node.value, dict | list):
        for child in node.members().values() if isinstance(node.value, dict) else node.items():
            yield from _entries(child)
    elif node.present:
        yield ".".join(map(str, node.trail)), str(node.value)


def _settings(folder: str, link: Link) -> dict[str, str]:
    file, settings = link.settings_file, {}
    with open(_existing(folder, file), "rb") as stream:
        if len(content := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise too_large(file)
    for number, line in enumerate(map(str.strip, decode(file, content).splitlines()), 1):
        if line and not line.startswith("#"):
            try:
                if not (setting := _SETTING.match(line)):
                    raise ValueError
                settings[setting[1]] = " ".join(shlex.split(setting[2], comments=True))
            except ValueError as error:
                raise PolicyError(f"{file}:{number}: this is not NAME=value", "Correct the line.") from error
    return settings


def _existing(folder: str, file: str) -> str:
    if not os.path.isfile(path := os.path.join(folder, file)):
        raise CasanError(f"{path} is missing.", "Run `casan lab gateway write`.")
    return path


def _unset(link: Link) -> list[str]:
    return [variable for variable in link.needs if not os.environ.get(variable, "").strip()]


def _link(name: str, node: Node) -> Link:
    fields = node.table("hosts", "ports", "needs", "fixed", "config", "start")
    config = fields["config"].table("file", "needs", "includes")
    hosts, ports, needs, start = (fields[key].texts() for key in ("hosts", "ports", "needs", "start"))
    own = (config["file"].text(""), config["needs"].texts(), config["includes"].texts())
    fixed = {variable: value.text() for variable, value in fields["fixed"].members().items()}
    return Link(inventory()[name], hosts, ports, needs, fixed, *own, start)
