"""Follow a value through the variables of one file: back to where it was set, and on to where it is used."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from casan_git.detect.regex import compiled
from casan_git.detect.source import REACH, Source, Span

_MAX_MENTIONS = 30
_MAX_VALUES = 12
_TARGETS = r"(?:[\w\s$@,:.{}\[\]*]|<[\w\s,<>?&]*>)*"
_ASSIGNED = r"^\s*(?:[\w<>\[\]]+\s+)*?\$?([\w.@]+)(?:\s*,\s*\w+)?(?::\s*[\w\[\]]+)?\s*[:+]?=[^=]|\bfor (\w+) in\s"
_DEFINES = r"\b(?:def|function|func?|fn|lambda|public|private|protected)\b"
_HEADER = rf"{_DEFINES}[^=]*$|^\s*(?:(?:async|static|void)\s+)*\w+\([^()]*$"
_OWN_NAME = r"(\w+)(?: = (?:async )?)?\("
_ONE_ENTRY = r"^(?:\[\x00|\.get\(|\.[A-Z]{2})"
_NOT_A_FUNCTION = r"^\s*(?:if|for|while|switch|with|elif|return)\b"


class Binding(NamedTuple):
    """One place where a variable gets its value."""

    kind: Literal["value", "part", "addition", "parameter", "input"]
    span: Span
    """The value; for a parameter or a shell's `read`, the whole statement."""


def names_in(code: str, language: str) -> Iterator[tuple[str, int]]:
    """The variables that masked code reads, with their offsets. `self.name` is one name."""
    sources = {
        "shell": r"\$\{?(\w+)",
        "php": r"\$((?:this->)?\w+)",
    }
    other = r"[.:]?\b((?:self\.|this\.)?[A-Za-z_]\w*)(?:==?|: |!\()?"
    for match in compiled(sources.get(language, other)).finditer(code):
        if match[0][0] not in ".:" and match[0].endswith((match[1], "==")):
            yield match[1], match.start(1)


def bindings(source: Source, name: str, offset: int) -> Iterator[Binding]:
    """What a variable may hold at an offset, the nearest first."""
    here, indent = source.statement(offset), source.indent(offset)
    for at in islice(_mentions(source, name, Span(max(offset - 25 * REACH, 0), offset), back=True), _MAX_MENTIONS):
        binding = _binder(source)(Span(at, at + len(name)))
        if binding is None:
            continue
        if binding.kind == "parameter":
            if any(line.start <= binding.span.end and at <= line.end for line in source.parents(offset)):
                yield binding
                return
        elif at < here.start:
            yield binding
            if binding.kind != "addition" and source.indent(at) <= indent:
                return


@lru_cache(maxsize=2)
def _binder(source: Source) -> Callable[[Span], Binding | None]:
    return cache(partial(_binding, source))


def _binding(source: Source, name: Span) -> Binding | None:
    whole = source.statement(name.start)
    before, after = source.code[whole.start : name.start], source.code[name.end : whole.end]
    if source.is_shell:
        if compiled(r"\bread\s[^|<$]*$|(?i:^\s*param\s*\(|\[string\]\s*\$$)").search(before):
            return Binding("input", whole)
        is_powershell = before.lstrip() == "$" and after.startswith((" = ", " += "))
        is_read = before.endswith(("$", "{", "-")) and not is_powershell
        setter = None if is_read else compiled(r"^(?:\s*[:?+]?=|: | in )").search(after)
        return setter and Binding("addition" if "+" in setter[0] else "value", Span(name.end + setter.end(), whole.end))
    if compiled(r"\b(?:int|long|double|Integer|Long|UUID|Guid) $").search(before):
        return Binding("value", Span(name.end, name.end))
    if _is_parameter(before, after):
        return Binding("parameter", whole)
    if setter := compiled(r"^\s*(?:[+.]=|<<|\[\x00+\] =|\.(?:append|push|extend|update|WriteString)\()").search(after):
        return Binding("addition", Span(name.end + setter.end(), whole.end))
    if compiled(rf"^\s*(?:(?:for|if|while)\s*\(|list\(|<\?php)?{_TARGETS}$").search(before):
        loop = r"|\s(?:in|of)\s" * ("for" in before)
        if setter := compiled(rf"^{_TARGETS}?\)?(\s?:?={loop})[^=>~]").search(after):
            return Binding("part" if "}" in setter[0] else "value", Span(name.end + setter.end(1), whole.end))
    if getter := compiled(r"\sas\s+\$?(?:\w+\s*=>\s*\$)?$|(?:\bdo|\{)\s*\|[\w\s,]*$").search(before):
        return Binding("value", Span(whole.start, whole.start + getter.start()))
    return None


def _is_parameter(before: str, after: str) -> bool:
    if compiled(r"^(?:[^()]*\)(?::[^=()]*)?)?\s*=>").search(after) and " as " not in before:
        return before.rstrip().endswith(("(", ",", "=", "{", "async"))
    opens_a_body = compiled(_DEFINES).search(before) or after.rstrip().endswith("{")
    return bool(opens_a_body and compiled(_HEADER).search(before) and not compiled(_NOT_A_FUNCTION).search(before))


def values_behind(source: Source, span: Span) -> list[Span]:
    """The span, then the values of the variables in it, and of those in them."""
    found, asked = [span], set[str]()
    for part in found:
        for name, at in names_in(source.code_of(part), source.language):
            if len(found) >= _MAX_VALUES or len(asked) >= _MAX_VALUES:
                return found
            after = part.start + at + len(name)
            if name not in asked and not compiled(_ONE_ENTRY).search(source.code[after : after + 5]):
                asked.add(name)
                found += (b.span for b in bindings(source, name, part.start + at) if b.kind in ("value", "addition"))
    return found


def values_across(source: Source, span: Span) -> Iterator[Span]:
    """One step further: what the file's functions return into the span, and what its callers pass for a parameter."""
    for part in values_behind(source, span):
        for name, at in islice(names_in(source.code_of(part), source.language), _MAX_VALUES):
            if source.code.startswith("(", part.start + at + len(name)):
                body = body_of(source, name, part.start)
                returns = islice(compiled(r"\breturn ").finditer(source.code_of(body)), _MAX_VALUES)
                yield from (source.statement(body.start + found.start()) for found in returns)
            for binding in bindings(source, name, part.start + at):
                if binding.kind == "parameter":
                    yield from _passed(source, name, binding.span)


def body_of(source: Source, name: str, offset: int) -> Span:
    """The lines of the function of this name, if one is defined near the offset."""
    mentions = islice(_mentions(source, name, _around(offset), back=False), _MAX_MENTIONS)
    at = next((at for at in mentions if _is_defined(source, Span(at, at + len(name)))), None)
    if at is None:
        return Span(0, 0)
    header, depth = source.statement(at), source.indent(at)
    lines = source.code[header.end : header.end + REACH].split("\n")
    inside = takewhile(lambda line: line[: depth + 1].strip() in ("", "{"), lines)
    return Span(header.start, header.end + len("\n".join(inside)))


def _is_defined(source: Source, name: Span) -> bool:
    whole = source.statement(name.start)
    before, after = source.code[whole.start : name.start], source.code[name.end : whole.end]
    if after.startswith("("):
        return compiled(rf"{_DEFINES}[^=(]*$").search(before) is not None
    return compiled(r"^ = (?:async )?\([^()]*\) =>").search(after) is not None


def _passed(source: Source, parameter: str, header: Span) -> Iterator[Span]:
    if not (function := compiled(_OWN_NAME).search(source.code_of(header))):
        return
    declared = [source.code_of(one) for one in source.arguments(header.start + function.end())]
    names = [{name for name, _ in names_in(one.replace(":", " ").replace("=", " "), "")} for one in declared]
    names = names[not names[0].isdisjoint(("self", "cls")) :]
    place = next((place for place, own in enumerate(names) if parameter in own), len(names))
    near = _around(header.start)
    for call in islice(compiled(rf"\b{function[1]}\(").finditer(source.code_of(near)), _MAX_MENTIONS):
        if not header.start <= near.start + call.start() < header.end:
            given = source.arguments(near.start + call.end())
            named = [one for one in given if source.code_of(one).lstrip().startswith(f"{parameter}=")]
            yield from named or given[place : place + 1]


def _around(offset: int) -> Span:
    return Span(max(offset - 10 * REACH, 0), offset + 10 * REACH)


def uses(source: Source, offset: int) -> list[int]:
    """The offset, then each later mention of the variable that its statement sets, and of those set from that."""
    found = [offset]
    for at in found:
        whole = source.statement(at)
        if len(found) < _MAX_VALUES and (target := compiled(_ASSIGNED).search(source.code[whole.start : at + 1])):
            later = mentions_after(source, target[1] or target[2], whole.end)
            found += [mention for mention in later if mention not in found]
    return found


def mentions_after(source: Source, name: str, offset: int) -> list[int]:
    return list(islice(_mentions(source, name, Span(offset, offset + 5 * REACH), back=False), _MAX_VALUES))


def _mentions(source: Source, name: str, within: Span, back: bool) -> Iterator[int]:
    code, (start, end) = source.code, within
    while (at := code.rfind(name, start, end) if back else code.find(name, start, end)) >= 0:
        start, end = (start, at) if back else (at + len(name), end)
        left, right = code[at - 1], code[at + len(name) : at + len(name) + 1]
        if not (left.isalnum() or left in "_." or right.isalnum() or right == "_"):
            yield at
