"""Hand a hook's call to the worker. This file also has all that the two sides must agree on.

The worker leaves a compiled copy beside its socket, which `.casan/casan-hook.py` imports before anything else.
Start-up is nearly all of its time, so it does without `os`, `socket` and the rest of casan. It runs only on Linux.
A hook that cannot use a worker imports this file too, and must not pay for `_socket`.

    caller: the number of its end of the connection
    child:  its pid, and the number of a new file, with a handle on the caller's end
    caller: a handle on that file, and its three streams; then the request
    child:  notes and signs of life; then the exit code, with the output

Each side gets its handle through the other's `/proc/PID/fd`. Landlock shows nowhere in `/proc`, but it refuses that to
a process that is more confined than the other. So the two handles prove that both are in the same Landlock domain.
"""

import _io
import marshal
import posix
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _socket import socket
    from collections.abc import Mapping, Sequence
    from typing import Any

COPY_NAME = "casan_worker_client"
PATIENCE_SECONDS = 1.0
"""A worker that is silent for this long counts as hung."""

_BUSY_SECONDS = 5
_STAGES_WITH_INPUT = ("agent", "post-rewrite", "pre-push")
_STAGES = ("pre-commit", "commit-msg", "post-commit", *_STAGES_WITH_INPUT)
_MAX_INPUT_BYTES = 16 << 20
_CI_VARIABLES = (b"CI", b"GITHUB_ACTIONS", b"GITLAB_CI", b"JENKINS_URL", b"TEAMCITY_VERSION", b"TF_BUILD")
_OFF = (b"off", b"0", b"false", b"no")
_START_UP_PREFIXES = (b"LANG", b"LC_", b"LD_", b"LOCALE_ARCHIVE", b"LOCPATH", b"OPENSSL_")

# Two filters or two tracers cannot be compared, and no_new_privs is the mark of nearly every sandbox.
_UNCONFINED = (b"\nNoNewPrivs:\t0\n", b"\nSeccomp:\t0\n", b"\nTracerPid:\t0\n")
_COMPARED_STATUS = (b"Uid:", b"Gid:", b"Groups:", b"Cap", b"Cpus_allowed:", b"Mems_allowed:")
_NAMESPACES = ("cgroup", "ipc", "mnt", "net", "pid", "pid_for_children", "time", "time_for_children", "user", "uts")
_SECURITY_LABELS = ("attr/current", "attr/apparmor/current", "attr/smack/current")
_ENOENT = 2
_EINVAL = 22
_EXIT_INTERRUPTED = 130
_SIGINT = 2
_SIGKILL = 9
_SIGTERM = 15
_PRIME = 2**61 - 1

started = time.monotonic()
notes: "list[tuple[str, Any]]" = []
"""What a child sent before it died. See `model/handover.py`."""


def ask(folder: str, script: str, pin: "Mapping[str, str]") -> None:
    """End this process with the worker's answer. If this returns, the call is still to be run."""
    arguments = sys.argv[1:]
    if arguments[:1] == ["--runtime"]:
        arguments = arguments[2:]
    if not is_wanted(arguments) or None in (sys.stdin, sys.stdout, sys.stderr):
        return
    has_terminal = _has_terminal()
    # Publishing runs git, which may ask for a password.
    if has_terminal and arguments[1] == "pre-push":
        return
    request = {
        "script": script,
        "arguments": sys.argv[1:],
        "environment": posix.environ,
        "parent_pid": posix.getppid(),
        "has_terminal": has_terminal,
        "started": started,
    }
    try:
        code, output = _hand_over(folder, pin, request, reads_input=arguments[1] in _STAGES_WITH_INPUT)
    except (OSError, EOFError, ValueError):
        return
    except KeyboardInterrupt:
        posix._exit(_EXIT_INTERRUPTED)
    try:
        for descriptor, data in output:
            stream = sys.stdout if descriptor == 1 else sys.stderr
            stream.buffer.write(data)
            stream.buffer.flush()
    except OSError:
        code = 2
    posix._exit(code)


def is_wanted(arguments: "Sequence[str]") -> bool:
    """Only for a hook, never in CI, and not if the user has turned the worker off."""
    if len(arguments) < 2 or arguments[0] != "hook" or arguments[1] not in _STAGES:
        return False
    return variable_against_worker() is None


def variable_against_worker() -> bytes | None:
    if posix.environ.get(b"CASAN_WORKER", b"").strip().lower() in _OFF:
        return b"CASAN_WORKER"
    for name in _CI_VARIABLES:
        if posix.environ.get(name, b"").lower() not in (b"", *_OFF):
            return name
    return None


def start_up_variables(environment: "Mapping[bytes, bytes]") -> dict[bytes, bytes]:
    """Those that Python or a library reads once, as it loads. A child cannot take them from its caller."""
    return {name: environment[name] for name in sorted(environment) if name.startswith(_START_UP_PREFIXES)}


def socket_name(pin: "Mapping[str, str]", confinement: list[object]) -> str:
    """Callers that cannot share a worker look for different sockets. Nothing is trusted for its name."""
    traits = [posix.uname().nodename, confinement, start_up_variables(posix.environ)]
    # Each working tree has its own copy of a vendored runtime.
    if "listing" in pin:
        traits += [pin["listing"], posix.getcwd()]
    return f"{int.from_bytes(ascii(traits).encode()) % _PRIME:x}.sock"


def open_process(pid: int) -> int:
    """A handle on its folder in `/proc`, which never leads to a later process that has the same pid."""
    if posix.readlink("/proc/self") != str(posix.getpid()):
        raise PermissionError("This /proc is another pid namespace's.")
    return posix.open(f"/proc/{pid}", posix.O_RDONLY | posix.O_DIRECTORY)


def confinement_of(pid: int, process: int) -> list[object]:
    """All that limits a process, except Landlock. Raises OSError if that cannot be told."""
    status = read_at(process, "status")
    if not all(line in status for line in _UNCONFINED):
        raise PermissionError("A seccomp filter, no_new_privs or a tracer may confine this process.")
    traits: list[object] = [line for line in status.split(b"\n") if line.startswith(_COMPARED_STATUS)]
    traits += [read_at(process, "cgroup"), read_at(process, "limits"), posix.getpriority(posix.PRIO_PROCESS, pid)]
    traits.append(posix.readlink("exe", dir_fd=process))
    # A kernel may lack a kind of namespace, or a security module.
    for name in (*_NAMESPACES, *_SECURITY_LABELS):
        try:
            if name in _NAMESPACES:
                traits.append(posix.readlink("ns/" + name, dir_fd=process))
            else:
                traits.append(read_at(process, name))
        except OSError as error:
            if error.errno not in (_ENOENT, _EINVAL):
                raise
            traits.append(None)
    # A bind mount of the root has the same inode, so the mount's id is needed too.
    root = posix.open("root", posix.O_PATH, dir_fd=process)
    try:
        traits += [posix.fstat(root).st_ino, read_at(None, f"/proc/self/fdinfo/{root}")]
    finally:
        posix.close(root)
    return traits


def own_confinement() -> list[object]:
    process = open_process(posix.getpid())
    try:
        return confinement_of(posix.getpid(), process)
    finally:
        posix.close(process)


def read_at(folder: int | None, name: str) -> bytes:
    with _io.FileIO(posix.open(name, posix.O_RDONLY, dir_fd=folder)) as stream:
        return stream.readall()


def open_peer(connection: "socket", confinement: list[object]) -> tuple[int, int]:
    """The pid at the other end, and its `open_process`. Raises OSError unless it is confined exactly so."""
    import _socket

    credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    pid, user, _group = memoryview(credentials).cast("I")
    process = open_process(pid)
    if user != posix.geteuid() or confinement_of(pid, process) != confinement:
        raise PermissionError("The other end is confined differently.")
    return pid, process


def send_handles(connection: "socket", numbers: "Sequence[int]", handles: "Sequence[int]") -> None:
    import _socket

    connection.sendmsg([_pack(numbers)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, _pack(handles))])


def receive_handles(connection: "socket") -> tuple[list[int], dict[int, list[int]]]:
    """The numbers, and what came with them, by kind: SCM_RIGHTS or SCM_CREDENTIALS."""
    import _socket

    data, attachments, _, _ = connection.recvmsg(8, 256, _socket.MSG_CMSG_CLOEXEC)
    if len(data) != 8:
        raise EOFError
    attached = {kind: memoryview(content).cast("i").tolist() for _, kind, content in attachments}
    return memoryview(data).cast("i").tolist(), attached


def require_same_file(handle: int, own: int) -> None:
    first = posix.fstat(handle)
    second = posix.fstat(own)
    if (first.st_dev, first.st_ino) != (second.st_dev, second.st_ino):
        raise PermissionError("The other end cannot see this process.")


def send(connection: "socket", message: "Any") -> None:
    data = marshal.dumps(message)
    connection.sendall(_pack([len(data)]) + data)


def receive(connection: "socket") -> "Any":
    size = int.from_bytes(_receive_exactly(connection, 4), sys.byteorder)
    return marshal.loads(_receive_exactly(connection, size))


def _receive_exactly(connection: "socket", size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        piece = connection.recv(min(size - len(data), 1 << 18))
        if not piece:
            raise EOFError
        data += piece
    return data


def _pack(numbers: "Sequence[int]") -> bytes:
    return b"".join(number.to_bytes(4, sys.byteorder) for number in numbers)


def _hand_over(folder: str, pin: "Mapping[str, str]", request: "dict[str, Any]", reads_input: bool) -> "Any":
    import _socket

    confinement = own_confinement()
    # A socket's path may have only 107 bytes.
    path = f"/proc/self/fd/{posix.open(folder, posix.O_PATH)}/{socket_name(pin, confinement)}"
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(PATIENCE_SECONDS)
    child = None
    try:
        connection.connect(path)
        send_handles(connection, [posix.getpid(), connection.fileno()], [])
        _, worker = open_peer(connection, confinement)
        (pid, challenge), attached = receive_handles(connection)
        [proof] = attached.get(_socket.SCM_RIGHTS, [])
        require_same_file(proof, connection.fileno())
        posix.close(worker)
        child = pid
        send_handles(connection, [0, 0], [posix.open(f"/proc/{child}/fd/{challenge}", posix.O_PATH), 0, 1, 2])
        if reads_input:
            request["input"] = _read_input()
        send(connection, request)
        return _await_answer(connection)
    except KeyboardInterrupt:
        if not child:
            raise
        return _EXIT_INTERRUPTED, _interrupt_child(child, connection)
    except (OSError, EOFError, ValueError) as error:
        if child:
            _end_child(child, connection)
        elif _is_dead_or_hung(path, error):
            # Without its socket it ends, and this call starts another.
            posix.unlink(path)
        raise
    finally:
        connection.close()


def _is_dead_or_hung(path: str, error: Exception) -> bool:
    if isinstance(error, TimeoutError | BlockingIOError):
        # Each child touches the socket as it takes a call. Replacing a worker that is only busy would add to the load.
        return abs(time.time() - posix.stat(path).st_mtime) > _BUSY_SECONDS
    return isinstance(error, ConnectionRefusedError)


def _await_answer(connection: "socket") -> "Any":
    while True:
        kind, content = receive(connection)
        if kind == "answer":
            return content
        if kind == "note":
            notes.append(content)


def _end_child(child: int, connection: "socket") -> None:
    """It must do nothing more once the call runs here. git gets the signal on which it removes its locks."""
    try:
        posix.killpg(child, _SIGTERM)
        posix.kill(child, _SIGKILL)
    except ProcessLookupError:
        pass
    # Collect its last notes. An answer that comes this late is dropped, as if it had died just before.
    _await_answer(connection)


def _interrupt_child(child: int, connection: "socket") -> "Any":
    """Pass Ctrl-C on, so that it tidies up as a hook does by itself. Returns its output."""
    try:
        posix.killpg(child, _SIGINT)
        _, output = _await_answer(connection)
    except (OSError, EOFError, ValueError, TypeError):
        return []
    return output


def _has_terminal() -> bool:
    try:
        posix.close(posix.open("/dev/tty", posix.O_RDWR))
    except OSError:
        return False
    return True


def _read_input() -> bytes:
    """All of standard input. It can be read again, in case the call has to run here."""
    import select

    replay = _Replay()
    sys.stdin = _io.TextIOWrapper(_io.BufferedReader(replay), sys.stdin.encoding, sys.stdin.errors, newline="\n")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while len(replay.taken) <= _MAX_INPUT_BYTES and time.monotonic() < deadline:
        if select.select([0], [], [], PATIENCE_SECONDS / 10)[0]:
            piece = posix.read(0, 1 << 16)
            if not piece:
                return bytes(replay.taken)
            replay.taken += piece
    raise ValueError("The input is too large or too slow for the worker.")


def restore_input() -> None:
    """Before this process becomes another program: put back what was taken from standard input."""
    if sys.stdin is sys.__stdin__:
        return
    with open(posix.memfd_create("input"), "r+b") as copy:
        copy.write(sys.stdin.buffer.read())
        copy.seek(0)
        posix.dup2(copy.fileno(), 0)


class _Replay(_io.FileIO):
    """Standard input, beginning with what has already been taken from it."""

    def __init__(self) -> None:
        super().__init__(0, closefd=False)
        self.taken = bytearray()

    def readinto(self, buffer: "Any") -> int | None:
        if not self.taken:
            return super().readinto(buffer)
        size = min(len(buffer), len(self.taken))
        buffer[:size] = self.taken[:size]
        del self.taken[:size]
        return size

    def readall(self) -> bytes:
        taken = bytes(self.taken)
        self.taken.clear()
        return taken + super().readall()
