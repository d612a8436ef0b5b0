"""Recognise a request, or a line of code, that deletes something through a service's API."""

import re
from collections.abc import Iterator, Sequence

from casan_git.detect.shell.command import HOLE_OPEN
from casan_git.guard.classify import ClassifiedCommand
from casan_git.guard.context import CallScope
from casan_git.guard.http_requests import HttpRequest, read_request
from casan_git.guard.objection import UNREADABLE, Objection
from casan_git.guard.statements import check_queries
from casan_git.guard.verbs import DESTROY_RESOURCE, Vocabulary

_DROP_DATA = "drop-data"
_FORGE_ADMIN = "forge-admin"
_MAX_CHARACTERS = 100_000
_ADDRESS = r"(?:\w+://)?(?:[^/@]*@)?(?P<host>\[[^\]]*\]|[^/:?#]*)(?::(?P<port>[^/?#]*))?(?P<path>[^?#]*)"
_URL = r"""\bhttps?://[^\s"'`]+"""
_GRAPHQL_STRING = r'\\?"[^"]*"'
_GRAPHQL_FIELD = r"\b(\w+)\s*[({]"
_MUTATION_START = r"\bmutation\b[^{]{0,2000}\{"
_METHOD_CALL = r"\.(\w+)\s*\(|\bnew (\w+)Command\("
_HTTP_DELETE_CALL = r"""(?i)\b(?:requests|httpx|axios|got|ky)\.delete\(|\bmethod["']?\s*[:=]\s*["']delete["']"""
# With nothing to narrow them down, these take a whole table.
_WHOLESALE_CALL = (
    r"\.drop\(\)|\)\.(?:del|truncate)\(\)|\.(?:all|filter)\(\)\.delete\(|\.flush(?:all|db)\(|\.sync\(\{ ?force: ?true"
)
_DELETE_ELEMENT = r"(?i)<delete[ >]"
_SIGN_IN = r"(?i)^(?:authorization|x-[\w-]{0,40}(?:key|token)):|[/.]admin[/.]"
_POST_OPTIONS = ("-d", "--data", "--data-raw", "--data-binary", "--json", "-F", "--post-data", "-Body", "-f")
_SQL_OPTIONS = ("-d", "--data", "--data-raw", "--data-binary")


def check_api_command(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """For an HTTP client, or a forge's `api` command."""
    request = read_request(classified, earlier)
    is_forge = classified.arguments.operands[:1] == ["api"]
    rule_id = _FORGE_ADMIN if is_forge else _DROP_DATA
    addresses = [address for address in request.addresses if not address.isdecimal()]
    if not is_forge and all(is_own_server(address, scope) for address in addresses):
        return

    headers = classified.arguments.values("-H", "--header")
    if request.method == "DELETE" or any(re.search(r"(?i)method-override: *delete", header) for header in headers):
        yield Objection(rule_id, detail="HTTP DELETE")
        return
    sends = request.method not in (None, "GET", "HEAD") or classified.arguments.has(*_POST_OPTIONS)
    vocabulary = Vocabulary(scope)
    action = _find_deleting_field(request, headers, vocabulary, sends=sends)
    # Some services act on a GET too, but hardly for a stranger.
    is_privileged = any(re.search(_SIGN_IN, text) for text in (*headers, *addresses))
    if not action and (sends or (is_privileged and not is_forge)):
        action = _find_deleting_path(addresses, vocabulary, sends=sends)
    if any(re.search(_DELETE_ELEMENT, body) for body in classified.arguments.values(*_SQL_OPTIONS)):
        action = "<delete>"
    if action:
        yield Objection(rule_id, detail=action)
    statements = request.values("sql", "statement")
    if not any(address.partition("?")[0].endswith("search") for address in addresses):
        statements = [*statements, *request.values("query", "q")]
    if sends:
        yield from check_queries([*statements, *classified.arguments.values(*_SQL_OPTIONS)], scope)


def is_own_server(address: str, scope: CallScope) -> bool:
    """True for this machine, where an agent tries out what it builds. A database's port does not count."""
    parts = _split_address(address)
    if parts["port"] in scope.command_rules.lists["database-ports"]:
        return False
    # HTTPie reads `:3000/items` as a local address.
    is_shorthand = address.startswith(":")
    return is_shorthand or scope.matches_list("local-hosts", parts["host"])


def find_deleting_mutation(text: str, vocabulary: Vocabulary) -> str | None:
    """Returns the name of a field of a GraphQL mutation that deletes."""
    start = re.search(_MUTATION_START, text[:_MAX_CHARACTERS])
    if start is None:
        return None
    body = re.sub(_GRAPHQL_STRING, "", text[start.end() : _MAX_CHARACTERS])
    for name in re.findall(_GRAPHQL_FIELD, body):
        if names_deletion(vocabulary.split(name), vocabulary):
            return str(name)
    return None


def names_deletion(words: Sequence[str], vocabulary: Vocabulary) -> bool:
    """For the name of an API's operation. Deleting a comment or a label does not count."""
    if vocabulary.has("small-nouns", words):
        return False
    if vocabulary.destroys_data(words):
        return True
    if vocabulary.has("local-nouns", words):
        return False
    return vocabulary.has_verb("destroying", words) and not vocabulary.has("vague-options", words)


def check_inline_code(code: str, scope: CallScope) -> Iterator[Objection]:
    """Looks for an HTTP DELETE, and for a call such as `client.delete_bucket(…)`."""
    from casan_git.detect.shell.interpreters import without_strings

    if len(code) > _MAX_CHARACTERS:
        yield Objection(UNREADABLE, detail=f"its code has more than {_MAX_CHARACTERS:,} characters")
    code = code[:_MAX_CHARACTERS]
    bare_code = without_strings(code)
    uses_http = re.search(r"\b(?:requests|httpx|axios|got|ky)\.|\b(?:fetch|Request)\(", bare_code)
    if uses_http and re.search(_HTTP_DELETE_CALL, code):
        addresses = re.findall(_URL, code)
        if not addresses or not all(is_own_server(address, scope) for address in addresses):
            yield Objection(DESTROY_RESOURCE, detail="HTTP DELETE")
    wholesale_call = re.search(_WHOLESALE_CALL, bare_code)
    if wholesale_call:
        yield Objection(DESTROY_RESOURCE, detail=wholesale_call[0].lstrip(")"))
    vocabulary = Vocabulary(scope)
    for method, operation in dict.fromkeys(re.findall(_METHOD_CALL, bare_code)):
        words = vocabulary.split(method or operation)
        is_mild = vocabulary.has("vague-options", words)
        if vocabulary.has_verb("destroying", words[:1]) and vocabulary.destroys_data(words) and not is_mild:
            yield Objection(DESTROY_RESOURCE, detail=method or operation)


def _split_address(address: str) -> re.Match[str]:
    parts = re.match(_ADDRESS, address)
    assert parts, "every part of the pattern may be empty"
    return parts


def _find_deleting_path(addresses: Sequence[str], vocabulary: Vocabulary, *, sends: bool) -> str | None:
    """Many APIs name the action near the end of the path: `/users/delete/42`, `/database/reset`, `/vm/1/poweroff`."""
    for address in addresses:
        segments = [part for part in _split_address(address)["path"].split("/") if " " not in part]
        segments = [part for part in segments if re.search("[A-Za-z]", part) and HOLE_OPEN not in part]
        if not segments or (not sends and "." in segments[-1]):
            continue
        action = vocabulary.split(segments[-1])
        target = vocabulary.split("".join(segments[-2:-1]))
        if vocabulary.has("looking-verbs", action):
            continue
        if names_deletion(action, vocabulary):
            return segments[-1]
        if sends and not vocabulary.has("small-nouns", [*target, *action]):
            if vocabulary.destroys_data([*action, *target]) or vocabulary.has_verb("halting", action):
                return "/".join(segments[-2:])
            if len(target) == 1 and vocabulary.has_verb("final", target):
                return "/".join(segments[-2:])
    return None


def _find_deleting_field(
    request: HttpRequest, headers: Sequence[str], vocabulary: Vocabulary, *, sends: bool
) -> str | None:
    for query in request.values("query"):
        mutation = find_deleting_mutation(query, vocabulary)
        if mutation:
            return mutation
    actions = request.values("action", "_method", "method", "command", "operation")
    if sends:
        actions += [field.name for field in request.fields if field.name.startswith(("delete", "purge"))]
    actions += [header.rpartition(".")[2] for header in headers if header.lower().startswith("x-amz-target:")]
    for action in actions:
        if " " not in action and names_deletion(vocabulary.split(action), vocabulary):
            return action
    return None
