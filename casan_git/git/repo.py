"""A repository, and the one way in which git is run on it."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import pairwise
from typing import IO, Self

from casan_git.git.objects import Objects
from casan_git.model.errors import GitError, NotARepositoryError
from casan_git.model.files import read_file

UNSHALLOW = "Fetch the history: `git fetch --unshallow`, `fetch-depth: 0` in actions/checkout, or `GIT_DEPTH: 0`."
LEAN = ("-c", "core.deltaBaseCacheLimit=48m", "-c", "core.packedGitLimit=64m", "-c", "core.packedGitWindowSize=16m")
"""For a git that may read a whole history, or a huge change: by default its memory grows with the packs."""

# Each of these would let the caller's environment change which objects or lines git shows.
_DROPPED = ("GIT_DIFF_OPTS", *(f"GIT_{kind}_PATHSPECS" for kind in ("GLOB", "ICASE", "LITERAL", "NOGLOB")))
_FORCED = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_GRAFT_FILE": os.path.join(os.devnull, "none"), "LC_ALL": "C"}
_SETTINGS = (
    # git reads a working file in place of its blob when the index says they match, so that check must be strict.
    *("-c", "core.fsmonitor=false", "-c", "core.trustctime=true", "-c", "core.checkStat=default"),
    # In a partial clone any read may fetch, and a fetch would go on to repack and to call hooks.
    *("-c", "maintenance.auto=false"),
)
_FACTS = (
    *("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"),
    *("--show-object-format", "--is-inside-work-tree", "--show-cdup"),
)
_LIST_CONFIG = ("config", "-z", "--list")

if os.name == "nt":
    # Otherwise a `git.exe` or `sh.exe` in the checkout is found before the one on PATH.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


class Repo:
    """The repository that holds `path`. Close it, or use it as a context manager."""

    def __init__(
        self, path: str = ".", env: Mapping[str, str] | None = None, meanwhile: Callable[[], object] | None = None
    ) -> None:
        """`meanwhile` is work for the time that git takes to start, from a caller who will read objects."""
        self._cwd = os.path.realpath(path)
        self._env = {name: value for name, value in (env or os.environ).items() if name not in _DROPPED} | _FORCED
        self._objects: Objects | None = None
        self._ahead: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        try:
            lines = self._facts(meanwhile)
        except BaseException:
            self.close()
            raise
        self.git_dir, self.common_dir, self.object_format = lines[:3]
        self.root = os.path.normpath(os.path.join(self._cwd, lines[4])) if lines[3] == "true" else None
        """The working tree; None in a bare repository."""
        for name in ("GIT_DIR", "GIT_WORK_TREE"):
            if name in self._env:
                self._env[name] = os.path.join(self._cwd, self._env[name])
        self._cwd = self.root or self._cwd

    def _facts(self, meanwhile: Callable[[], object] | None) -> list[str]:
        self.start_ahead(*_FACTS)
        if meanwhile:
            self.objects  # noqa: B018
            meanwhile()
        found = self.call(*_FACTS)
        if b"not a git repository" in found.stderr:
            raise NotARepositoryError(f"{self._cwd} is not in a git repository.", "Run casan inside one.")
        lines = os.fsdecode(_output(found)).split("\n")
        if lines[2] not in ("sha1", "sha256"):
            # A path holds a line break, and rev-parse cannot end its answers with anything else.
            lines = [self.text(*_FACTS[:2], fact) for fact in _FACTS[2:]]
        return lines

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._ahead:
            with self._ahead.popitem()[1] as process:
                process.kill()
        if self._objects:
            self._objects.close()
            self._objects = None

    def detach(self) -> None:
        """Forget the object reader, which after a fork still belongs to the parent process."""
        self._objects = None

    @property
    def objects(self) -> Objects:
        if self._objects is None:
            self._objects = Objects(self.spawn(*LEAN, "cat-file", "--batch-command", "-z"))
        return self._objects

    def spawn(self, *args: str, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        command = ("git", *_SETTINGS, *args)
        try:
            return subprocess.Popen(
                command, cwd=self._cwd, env={**self._env, **(env or {})}, stdin=pipe, stdout=pipe, stderr=pipe
            )
        except OSError as error:
            raise GitError(f"Cannot run git in {self._cwd}: {error}", "casan needs git 2.39 or newer.") from error
        except ValueError as error:
            raise GitError("A name that was meant for git holds a NUL, or is not valid text.") from error

    def start_ahead(self, *args: str, env: Mapping[str, str] | None = None) -> None:
        """Have git begin on what `call` or `stream` is about to be asked for, so that the caller can work meanwhile."""
        self._ahead[args] = self.spawn(*args, env=env)

    def call(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git and leave its exit code to the caller."""
        with self._ahead.pop(args, None) or self.spawn(*args, env=env) as process:
            stdout, stderr = process.communicate(stdin)
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return _output(self.call(*args, stdin=stdin, env=env))

    def text(self, *args: str) -> str:
        return os.fsdecode(self.run(*args)).removesuffix("\n")

    def maybe(self, *args: str) -> str | None:
        """For commands that exit 1 to say "there is none"."""
        done = self.call(*args)
        return None if done.returncode == 1 else os.fsdecode(_output(done)).removesuffix("\n")

    def names(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args, stdin=stdin, env=env)).split("\0")[:-1]

    @contextmanager
    def stream(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Iterator[IO[bytes]]:
        """git's output as it comes. Read it to the end: a failure of git is raised when the block ends."""
        with self._ahead.pop(args, None) or self.spawn(*args, env=env) as process:
            assert process.stdin and process.stdout and process.stderr
            source, complaints, said = process.stdin, process.stderr, [b""]

            def feed() -> None:
                with suppress(OSError), source:
                    source.write(stdin)

            jobs = (feed, lambda: said.append(complaints.read()))
            threads = [threading.Thread(target=job, daemon=True) for job in jobs]
            for thread in threads:
                thread.start()
            try:
                yield process.stdout
            except EOFError:
                failed = True
            except BaseException:
                process.kill()
                raise
            else:
                failed = False
            finally:
                process.stdout.close()
                for thread in threads:
                    thread.join()
        if failed or process.returncode:
            raise failure(args, said[-1])

    def start_config(self) -> None:
        self.start_ahead(*_LIST_CONFIG)

    def config(self, name: str) -> str | None:
        """A git setting. Write its section and key in lower case."""
        return self._settings.get(name)

    @cached_property
    def _settings(self) -> dict[str, str]:
        pairs = (entry.partition("\n") for entry in self.names(*_LIST_CONFIG))
        return {name: value if has_value else "true" for name, has_value, value in pairs}

    def refs(self, *prefixes: str) -> dict[str, str]:
        """The refs at or below `prefixes`, by their exact names."""
        lines = self.text("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).split("\n")
        return dict(line.split(" ") for line in lines if line)

    def merge_base(self, one: str, other: str) -> str | None:
        return self.maybe("merge-base", one, other)

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.maybe("merge-base", "--is-ancestor", older, newer) is not None

    def resolve(self, revision: str) -> str | None:
        """The commit that a revision names, if it names one."""
        named = self.objects.info(revision)
        commit = named if not named or named.kind == "commit" else self.objects.info(named.id + "^{commit}")
        return commit.id if commit else None

    def commit_id(self, revision: str) -> str:
        if found := self.resolve(revision):
            return found
        if revision == "HEAD":
            raise GitError("This branch has no commit yet.", "Make one first.")
        fix = UNSHALLOW if self.shallow_commits() else "Check the name, or fetch it first."
        raise GitError(f"{revision!r} names no commit in this repository.", fix)

    def present(self, commit_ids: Iterable[str]) -> list[str]:
        """Those of the commits that this clone has. A partial clone is not made to ask its remote for the rest."""
        width = 64 if self.object_format == "sha256" else 40
        wanted = "".join(name + "\n" for name in commit_ids if len(name) == width and name.isalnum())
        listing = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
        return self.run(*listing, stdin=wanted.encode()).decode().split() if wanted else []

    def shallow_commits(self) -> frozenset[str]:
        """The commits whose parents this clone lacks."""
        path = os.path.join(self.common_dir, "shallow")
        return frozenset(read_file(path).decode().split()) if os.path.exists(path) else frozenset()

    def empty_tree(self) -> str:
        return self.text("hash-object", "-t", "tree", "--stdin")

    def state(self, *names: str) -> str:
        """A path under `casan/` in git's common folder, which is never pushed."""
        return os.path.join(self.common_dir, "casan", *names)

    @property
    def name(self) -> str:
        """Of the project's folder, whichever of its working trees this is."""
        folder = self.root if self.root and self.git_dir == self.common_dir else self.common_dir.removesuffix("/.git")
        return os.path.basename(folder).removesuffix(".git")

    def work_tree(self) -> str:
        if self.root is None:
            raise GitError("This needs a working tree, and the repository has none here.", "Run it in a checkout.")
        return self.root


def failure(args: Sequence[str], stderr: bytes) -> GitError:
    words = (word for before, word in pairwise(["", *args]) if before not in ("-c", "-C"))
    command = next((word for word in words if not word.startswith("-")), "")
    return GitError(f"git {command} failed: {stderr.decode(errors='replace').strip()[-2000:]}")


def _output(done: subprocess.CompletedProcess[bytes]) -> bytes:
    if done.returncode:
        raise failure(done.args, done.stderr)
    return done.stdout
