"""A stand-in for limactl. It refuses what Lima 2 documents as errors, and its guest replays a recorded run.

It runs nothing that it is given. `$LIMA_HOME/script.json` says how the guest behaves.
"""

import base64
import json
import os
import re
import shutil
import sys
from pathlib import Path

from casan_git.lab.guest import wire

HOME = Path(os.environ["LIMA_HOME"])
FLAGS = {
    "create": {"--tty", "--name"},
    "clone": {"--tty", "--memory"},
    "start": {"--tty", "--timeout"},
    "stop": set(),
    "delete": {"--force"},
    "list": {"--json"},
    "shell": {"--workdir"},
}
KEYS = {"minimumLimaVersion", "base", "plain", "cpus", "memory", "disk", "user", "ssh", "propagateProxyEnv", "env"}


def require(condition, complaint):
    if not condition:
        sys.exit(f"FATA {complaint}")


def load(name, status=None):
    require((HOME / name / "lima.yaml").exists(), f"instance {name!r} not found")
    instance = json.loads((HOME / name / "lima.yaml").read_text())
    require(status in (None, instance["status"]), f"instance {name!r} is {instance['status']}")
    return instance


def save(name, config, status):
    (HOME / name / "lima.yaml").write_text(json.dumps({"name": name, "config": config, "status": status}))


def add(name, config):
    require(re.fullmatch(r"[A-Za-z0-9]+([._-][A-Za-z0-9]+)*", name), "invalid instance name")
    require(not (HOME / name).exists(), f"instance {name!r} already exists")
    require(len(str(HOME.resolve() / name / "ssh.sock.1234567890123456")) < 104, "instance name too long")
    (HOME / name).mkdir()
    save(name, config, "Stopped")


def delete(name):
    if (HOME / name).exists():
        require((HOME / name / "lima.yaml").exists(), f"instance {name!r} was NOT deleted")
        shutil.rmtree(HOME / name)


def create(name, template):
    import yaml

    config = yaml.safe_load(Path(template).read_text())
    require(set(config) <= KEYS, "unknown field")
    require(config.get("base") or config.get("images"), "field `images` must be set")
    add(name, config)


def guest(script):
    out, recorded = sys.stdout.buffer, Path(script["recorded"])
    logs = {path.name: path.read_bytes() for path in recorded.iterdir()}
    logs |= {name: text.encode() for name, text in script.get("logs", {}).items()}
    out.write(wire.frame({"ready": True}))
    while True:
        out.flush()
        request, blob = wire.read_frame(sys.stdin.buffer.read, 1 << 30)
        if request["do"] == "configure":
            files = {}
            for path, size, _ in request["files"]:
                files[path], blob = blob[:size], blob[size:]
            old = json.loads(logs["canaries.json"])["/home/dev/.ssh/id_rsa"].encode() + b"\n"
            keys = map(base64.b64encode, (old, files["/home/dev/.ssh/id_rsa"]))
            logs[wire.NETWORK] = logs[wire.NETWORK].replace(*keys)
        if request["do"] == script.get("breaks_at"):
            out.write(b"\xff" * 8)
        else:
            out.write(wire.frame({}, logs[request["name"]] if request["do"] == "collect" else b""))


def main(verb, *words):
    flags = {}
    while words[0].startswith("--"):
        flag, _, flags[flag] = words[0].partition("=")
        require(flag in FLAGS[verb], f"unknown flag: {flag}")
        words = words[1:]
    name, script = words[0], json.loads((HOME / "script.json").read_text())
    require(verb != script.get("fails_at"), f"cannot {verb} {HOME / name}")
    if verb == "create":
        create(flags["--name"], *words)
    elif verb == "clone":
        require((float(flags["--memory"]) * 1024).is_integer(), "memorySize is not a multiple of 1 MB")
        add(words[1], load(name, "Stopped")["config"])
    elif verb == "start":
        save(name, load(name)["config"], "Running")
    elif verb == "stop":
        save(name, load(name, "Running")["config"], "Stopped")
    elif verb == "delete":
        delete(name)
    elif verb == "list":
        instance = load(name)
        print(json.dumps({**instance, "config": instance["config"] | script.get("override", {})}))
    elif load(name, "Running") and "guest.agent" in words:
        guest(script)
    else:
        sys.stdin.buffer.read()


main(*sys.argv[1:])
