"""A private repository that holds copies of a working tree. It shares no object, ref or index with the real one.

So its snapshots are beyond `git gc` and `git push --mirror`, and no filter or line-ending rule touches their bytes.
"""

import os
import stat
from binascii import crc32
from collections.abc import Collection, Iterable
from contextlib import suppress

from casan_git.git.repo import Repo, failure
from casan_git.model.files import read_file, write_file

FOLDER = "history.git"
_REFS = "refs/snapshots"
_CONFIG = f"""
[core]
autocrlf = false
hooksPath = {os.devnull}
splitIndex = false
sparseCheckout = false
ignoreStat = false
logAllRefUpdates = false
compression = 1
[gc]
autoDetach = false
[user]
name = casan
email = casan@localhost
"""
_RAW = b"* -text -filter -ident -working-tree-encoding\n"
_MANY, _PER_PACK = 100, 10_000


def open_shadow(repo: Repo, index: str = "") -> Repo:
    """The private repository, on `repo`'s working tree. Each working tree has an index of its own there."""
    folder, root = repo.state(FOLDER), repo.work_tree()
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {name: os.environ[name] for name in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM") if name in os.environ}
    if not os.path.exists(os.path.join(folder, "info", "attributes")):
        os.makedirs(folder, 0o700, exist_ok=True)
        with Repo(root, env) as clean:
            clean.run("init", "--quiet", "--bare", "--template=", f"--object-format={repo.object_format}", folder)
        config = os.path.join(folder, "config")
        write_file(config, read_file(config) + _CONFIG.encode())
        write_file(os.path.join(folder, "info", "attributes"), _RAW)
    places = {"GIT_DIR": folder, "GIT_WORK_TREE": root, "GIT_INDEX_FILE": index or own_file(repo, "index")}
    return Repo(root, env | places)


def drop_locks(repo: Repo, *below: str) -> None:
    """Those of a git that was killed in a folder of the private repository. Hold the lock."""
    with suppress(FileNotFoundError):
        for name in os.listdir(repo.state(FOLDER, *below)):
            if name.endswith(".lock"):
                os.unlink(repo.state(FOLDER, *below, name))


def own_file(repo: Repo, name: str) -> str:
    return repo.state(FOLDER, f"{name}-{crc32(os.fsencode(repo.git_dir)):08x}")


def copy_tree(repo: Repo, shadow: Repo, limit: int) -> tuple[str, dict[str, int]]:
    """The tree of all files that are tracked or not ignored, and the mode of each that was looked at, or 0.

    Nested repositories, and files that are unreadable or above `limit` bytes, are left out. Hold the lock.
    """
    seeded = {}
    if not os.path.exists(index := own_file(repo, "index")):
        from casan_git.git.seeding import seed

        seeded = seed(repo, shadow, index, lambda path: _look(repo, path, limit))
    stale, forced = _ignored(repo, shadow)
    list_new = ("ls-files", "-z", "--others", *_excludes(repo))
    shadow.start_ahead(*list_new)
    altered, new = shadow.names("diff-files", "-z", "--name-status"), shadow.names(*list_new)
    gone = {path for fate, path in zip(altered[::2], altered[1::2], strict=True) if fate == "D"} | stale
    modes = dict.fromkeys(gone, 0)
    for path in {*altered[1::2], *new, *forced} - gone:
        modes[path] = info.st_mode if (info := _look(repo, path, limit)) else 0
    if dropped := [path for path, mode in modes.items() if not mode and not path.endswith("/")]:
        shadow.run("update-index", "--force-remove", "-z", "--stdin", stdin=_listed(dropped))
    taken = sorted(path for path, mode in modes.items() if mode)
    # Above this size git streams files into a pack, far faster than an object file for each, but in quadratic time.
    packing = ("-c", "core.bigFileThreshold=1") if len(taken) > _MANY else ()
    for start in range(0, len(taken), _PER_PACK):
        batch = _listed(taken[start : start + _PER_PACK])
        shadow.run(*packing, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=batch)
    return shadow.text("write-tree"), seeded | modes


def keep_tree(shadow: Repo, tree: str, label: str) -> str:
    """Returns the id of the commit that holds it. `label` is one line."""
    commit = shadow.run("commit-tree", tree, stdin=label.encode()).decode().strip()
    shadow.run("update-ref", f"{_REFS}/{commit}", commit)
    return commit


def kept_trees(shadow: Repo) -> list[list[str]]:
    """The commit, tree and label of each."""
    lines = shadow.text("for-each-ref", "--format=%(objectname) %(tree) %(subject)", _REFS).splitlines()
    return [line.split(" ", 2) for line in lines]


def drop_trees(repo: Repo, shadow: Repo, commits: Collection[str]) -> None:
    """And free their room. Hold the lock."""
    drop_locks(repo, _REFS)
    if not commits:
        shadow.run("gc", "--quiet", "--auto", "--no-prune")
        return
    shadow.run("update-ref", "--stdin", stdin="".join(f"delete {_REFS}/{commit}\n" for commit in commits).encode())
    # Another working tree's index may name objects that are about to go. It is only a cache.
    for entry in os.scandir(shadow.git_dir):
        if entry.name.startswith("index-") and entry.path != own_file(repo, "index"):
            os.unlink(entry.path)
    shadow.run("gc", "--quiet", "--prune=now")


def ignored_among(repo: Repo, paths: Collection[str]) -> set[str]:
    """Those that are neither tracked nor wanted."""
    ignored = repo.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    files, folders = set(ignored), tuple(path for path in ignored if path.endswith("/"))
    return {path for path in paths if path in files or path.startswith(folders)}


def ignored_at(repo: Repo, shadow: Repo, tree: str, paths: Collection[str]) -> set[str]:
    """Those that a snapshot's own `.gitignore` files ignore."""
    from tempfile import TemporaryDirectory

    names = shadow.names("ls-tree", "-r", "-z", "--name-only", tree)
    with TemporaryDirectory() as folder:
        write_files(repo, tree, [name for name in names if os.path.basename(name) == ".gitignore"], folder + "/")
        asking = ("-C", folder, f"--git-dir={repo.git_dir}", "--work-tree=.", "check-ignore", "--no-index", "-z")
        # Without `./`, a name that starts with a colon is read as a pathspec's magic.
        done = repo.call(*asking, "--stdin", stdin=_listed(f"./{path}" for path in paths))
    if done.returncode > 1:
        raise failure(("check-ignore",), done.stderr)
    return {path.removeprefix("./") for path in os.fsdecode(done.stdout).split("\0")[:-1]}


def write_files(repo: Repo, tree: str, paths: Collection[str], prefix: str = "") -> None:
    """Put these files of a snapshot's tree into the working tree, or else below `prefix`."""
    index = own_file(repo, "restoring")
    with open_shadow(repo, index) as shadow:
        shadow.run("read-tree", tree)
        shadow.run("checkout-index", "--force", f"--prefix={prefix}", "-z", "--stdin", stdin=_listed(paths))
    os.unlink(index)


def _excludes(repo: Repo) -> list[str]:
    chosen = os.path.join(repo.work_tree(), os.path.expanduser(repo.config("core.excludesfile") or ""))
    files = filter(os.path.isfile, (chosen, os.path.join(repo.common_dir, "info", "exclude")))
    return ["--exclude-standard", *(f"--exclude-from={path}" for path in files)]


def _ignored(repo: Repo, shadow: Repo) -> tuple[set[str], set[str]]:
    """Files that were copied and are now ignored, and files that are tracked despite an ignore rule."""
    watched = (os.path.join(repo.git_dir, "index"), os.path.join(repo.work_tree(), ".gitignore"))
    # The index is rewritten by every `git status`, but keeps its size until a file joins or leaves it.
    sizes = " ".join(str(os.path.getsize(path) if os.path.exists(path) else 0) for path in watched)
    with suppress(FileNotFoundError):
        seen, *forced = os.fsdecode(read_file(own_file(repo, "forced"))).split("\0")[:-1]
        if seen == sizes:
            return set(), set(forced)
    listing = ("ls-files", "-z", "--cached", "--ignored")
    forced = repo.names(*listing, "--exclude-standard")
    stale = set(shadow.names(*listing, *_excludes(repo))) - set(forced)
    write_file(own_file(repo, "forced"), _listed([sizes, *forced]))
    return stale, set(forced)


def _look(repo: Repo, path: str, limit: int) -> os.stat_result | None:
    """None for what no snapshot holds."""
    whole = f"{repo.work_tree()}/{path}"
    try:
        info = os.lstat(whole)
    except OSError:
        return None
    is_readable = stat.S_ISREG(info.st_mode) and info.st_size <= limit and os.access(whole, os.R_OK)
    return info if is_readable or stat.S_ISLNK(info.st_mode) else None


def _listed(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
