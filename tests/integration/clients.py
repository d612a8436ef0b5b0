"""The real coding clients, each from npm, run without a terminal against a scripted model.

Install one in a session fixture, with `DRIVERS[name].installed(tools)`. Run it under `loopback`, in the test's HOME.
"""

import json
import os
from pathlib import Path

from tests.integration.isolation import is_isolated
from tests.integration.scripted_model import Call, scripted_model


class Driver:
    package = program = ""

    def __init__(self, programs):
        self._program = programs / self.program

    @classmethod
    def installed(cls, tools):
        return cls(tools.npm(cls.package))

    def run(self, repo, prompt, replies, *flags, subagents=None, cwd="", prefix=()):
        """One turn. Gives what the client printed, and the model. `subagents` are further scripts."""
        assert is_isolated(), "A client must not reach the network: use the `loopback` fixture."
        home = Path(os.environ["HOME"])
        (home / "tmp").mkdir(exist_ok=True)
        with scripted_model({prompt: replies, **(subagents or {})}) as model:
            arguments, env = self.prepare(repo, home, model.url, prompt)
            env = {"SHELL": "/bin/bash", "TMPDIR": str(home / "tmp"), **env}
            command = (*prefix, "timeout", "--kill-after=5", "150", self._program, *arguments, *flags)
            return repo.run(*command, env=env, cwd=cwd), model

    def prepare(self, repo, home, url, prompt):
        """Writes the user's settings, and gives the arguments and the environment."""
        raise NotImplementedError

    def finish(self):
        """The replies with which the model ends its turn."""
        return ["Done."]


class Claude(Driver):
    package, program = "@anthropic-ai/claude-code@2.1.358", "claude"

    def prepare(self, repo, home, url, prompt):
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return ["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"], env

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, path):
        return Call("Read", {"file_path": str(path)})

    def create(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def delegate(self, prompt):
        kind = {"subagent_type": "general-purpose", "run_in_background": False}
        return Call("Agent", {"description": "help", "prompt": prompt, **kind})


class Codex(Driver):
    package, program = "@openai/codex@0.177.4", "codex"

    def prepare(self, repo, home, url, prompt):
        settings = (
            *('model = "gpt-5.5"', 'model_provider = "scripted"', "analytics.enabled = false"),
            *("features.plugins = false", "features.apps = false", "[model_providers.scripted]", 'name = "scripted"'),
            *(f'base_url = "{url}/v1"', 'wire_api = "responses"', 'env_key = "SCRIPTED_KEY"'),
            *(f'[projects."{repo.path}"]', 'trust_level = "trusted"'),
        )
        _write(home / ".codex/config.toml", "\n".join(settings))
        # A person would trust the hooks with `/hooks`. Codex cannot commit in its sandbox, where .git is read-only.
        return ["exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust", prompt], {"SCRIPTED_KEY": "none"}

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def read(self, path):
        return self.shell(f"cat {path}")

    def create(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")


class Copilot(Driver):
    package, program = "@github/copilot@1.0.102", "copilot"

    def prepare(self, repo, home, url, prompt):
        provider = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": "none"}
        # It unpacks itself on its first start, so all runs share one cache.
        cache = {"XDG_CACHE_HOME": str(self._program.parents[2] / "cache")}
        env = {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": "gpt-4.1", **provider, **cache}
        return ["--allow-all-tools", "--trust-folder", "-p", prompt], env

    def shell(self, command):
        return Call("bash", {"command": command, "description": "run"})

    def read(self, path):
        return Call("view", {"path": str(path)})

    def create(self, path, text):
        return Call("create", {"path": str(path), "file_text": text})

    def delegate(self, prompt):
        kind = {"agent_type": "general-purpose", "mode": "sync"}
        return Call("task", {"name": "help", "description": "help", "prompt": prompt, **kind})


class Gemini(Driver):
    package, program = "@google/gemini-cli@0.72.0", "gemini"

    def prepare(self, repo, home, url, prompt):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        _add_settings(home / ".gemini/settings.json", settings)
        env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return ["-m", "gemini-2.5-pro", "--yolo", "-p", prompt], env

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": str(path)})

    def create(self, path, text):
        return Call("write_file", {"file_path": str(path), "content": text})

    def delegate(self, prompt):
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})


class Qwen(Driver):
    package, program = "@qwen-code/qwen-code@0.35.1", "qwen"

    def prepare(self, repo, home, url, prompt):
        security = {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}}
        memory = {"enableManagedAutoMemory": False}
        settings = {"security": security, "memory": memory, "privacy": {"usageStatisticsEnabled": False}}
        _add_settings(home / ".qwen/settings.json", settings)
        _write(home / ".qwen/trustedFolders.json", json.dumps({str(repo.path): "TRUST_FOLDER"}))
        env = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "none", "OPENAI_MODEL": "m1"}
        return ["--yolo", "-p", prompt], env

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": str(path)})

    def create(self, path, text):
        return Call("write_file", {"file_path": str(path), "content": text})

    def replace(self, path, old, new):
        return Call("edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def delegate(self, prompt):
        kind = {"subagent_type": "general-purpose", "run_in_background": False}
        return Call("agent", {"description": "help", "prompt": prompt, **kind})


class OpenCode(Driver):
    package, program = "opencode-ai@1.19.5", "opencode"

    def prepare(self, repo, home, url, prompt):
        options = {"baseURL": f"{url}/v1", "apiKey": "none"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m1": {}}}
        settings = {"model": "scripted/m1", "provider": {"scripted": provider}, "autoupdate": False, "snapshot": False}
        env = {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        # It asks npm for its plugin library, which casan's plugin does not need.
        return ["run", prompt], {**env, "PWD": str(repo.path), "npm_config_offline": "true"}

    def shell(self, command):
        return Call("bash", {"command": command, "description": "run"})

    def read(self, path):
        return Call("read", {"filePath": str(path)})

    def create(self, path, text):
        return Call("write", {"filePath": str(path), "content": text})

    def replace(self, path, old, new):
        return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def delegate(self, prompt):
        return Call("task", {"description": "help", "prompt": prompt, "subagent_type": "general"})


class Cline(Driver):
    package, program = "cline@3.0.76", "cline"

    def prepare(self, repo, home, url, prompt):
        provider = ("--provider", "openai-compatible", "--apikey", "none", "--modelid", "m1", "--baseurl", f"{url}/v1")
        ran = repo.run(self._program, "auth", *provider)
        assert ran.code == 0, ran.text
        return [prompt], {}

    def finish(self):
        return [Call("submit_and_exit", {"summary": "The work is done.", "verified": False})]

    def shell(self, command):
        return Call("run_commands", {"commands": [command]})

    def read(self, path):
        return Call("read_files", {"files": [{"path": str(path)}]})

    def create(self, path, text):
        return Call("editor", {"path": str(path), "new_text": text})

    def replace(self, path, old, new):
        return Call("editor", {"path": str(path), "old_text": old, "new_text": new})

    def delegate(self, prompt):
        return Call("spawn_agent", {"systemPrompt": "You help.", "task": prompt})


DRIVERS = {"claude": Claude, "codex": Codex, "vscode-copilot": Copilot, "gemini": Gemini}
FURTHER_DRIVERS = {"qwen": Qwen, "opencode": OpenCode, "cline": Cline}
"""Each of these is run only a few times, since they are slow to start."""


def _add_settings(path, settings):
    """The file may hold the user's hooks."""
    if path.exists():
        settings = json.loads(path.read_text()) | settings
    _write(path, json.dumps(settings))


def _write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text + "\n")
