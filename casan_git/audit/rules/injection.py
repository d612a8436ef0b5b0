"""A9: untrusted text reaches a shell or eval.

A sink is a place that runs text. Each pattern's `sink` fact says what the pattern matches, and so where that text is.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from casan_git.audit.rules.origins import Origin, TracedValue, trace_origin
from casan_git.audit.rules.sites import Site, is_mentioned, is_run, site_of, starts_command
from casan_git.detect.flow import (
    find_bindings,
    find_function_body,
    find_mentions_after,
    find_uses,
    find_variables,
    trace_values,
    trace_values_through_calls,
)
from casan_git.detect.hits import Hit
from casan_git.detect.masking import STRING_MARK
from casan_git.detect.patterns import Pattern
from casan_git.detect.regex import compile_regex, escape
from casan_git.detect.source import CONTEXT_CHARS, SourceFile, SourceSpan
from casan_git.model.change import FileChange
from casan_git.model.finding import Finding, digest
from casan_git.policy.catalogue import built_in
from casan_git.policy.roles import Role, is_minified
from casan_git.policy.rule import Rule

_CALL_SINKS = ("first", "last", "only", "option", "after-flag", "for-shell")
_MAX_CALLS_FOLLOWED = 12
_COST_OF_FOLLOWING = 500
"""What following one value into another function takes from the file's scan budget."""
_SHELL_WORD = r"""(?:"(?:\\.|\$\([^()]*\)|[^"\\])*"|'[^']*'|[^\s"'])*"""
_YAML_KEY = r"""^[\s-]*["']?([\w-]+)["']?:(?:$|\s+([^#\s])?)"""
"""Captures the key, and the first character of a value on the same line."""
_ORIGIN_WORDING = {
    Origin.OWN: "is not quoted",
    Origin.UNKNOWN: "is of unknown origin and not quoted",
    Origin.PARAMETER: "comes from the function's caller",
    Origin.OUTSIDE: "comes from outside the program",
}


class UnsafeRun(NamedTuple):
    """A finding, with the origin of the text that is run."""

    finding: Finding
    origin: Origin


def command_injection(hit: Hit, rule: Rule) -> Iterator[Finding]:
    """A9: the matched line runs untrusted text, or hands it to an unchanged line that does."""
    sink = hit.pattern.facts["sink"]
    feeds_another_line = sink in ("variable", "caller")
    if feeds_another_line and not _may_have_unchanged_sink(hit.file, hit.removed, rule.regexes["runs_text"]):
        return
    if is_minified(hit.path, hit.text):
        return
    site = site_of(hit)
    if site is None or site.role is Role.DOCUMENTATION:
        return
    match sink:
        case "workflow":
            yield from _injected_in_workflow(site, rule)
        case "rest" | "word" | "group" | "piped":
            yield from _injected_in_script(site, sink, rule)
        case "download":
            yield from _download_and_run(site, rule)
        case "expanded":
            yield site.finding(rule)
        case "variable":
            yield from _injected_through_variable(site, rule)
        case "caller":
            yield from _injected_through_function(site, rule)
        case "alias":
            yield from _injected_through_alias(site, rule)
        case _:
            unsafe_run = _judge_call(site, rule)
            if unsafe_run:
                yield unsafe_run.finding


def _finding(site: Site, value: TracedValue, rule: Rule, *, weak: bool) -> Finding:
    message = f"{site.hit.pattern.message}: `{value.name}` {_ORIGIN_WORDING[value.origin]}"
    return site.finding(rule, message, weak=weak)


def _is_in_warning_list(site: Site, rule: Rule, *list_names: str) -> bool:
    """Whether the file is in one of these lists, or in one that the pattern's `warns_in` fact names."""
    own_lists = site.hit.pattern.facts.get("warns_in", "").split()
    return any(rule.globs(name).match(site.hit.path) for name in (*list_names, *own_lists))


# A call in a program


def _judge_call(site: Site, rule: Rule) -> UnsafeRun | None:
    if site.source.is_shell:
        return None
    command = _find_command(site, rule)
    if command is None:
        return None
    return _judge_command(site, command, rule)


def _find_command(site: Site, rule: Rule) -> SourceSpan | None:
    """Returns the expression that the matched call runs, or None if it runs no text."""
    source = site.source
    sink = site.hit.pattern.facts["sink"]
    code_before = source.code[site.statement.start : site.start]
    if sink == "literal":
        opens_literal = source.code[site.start] == STRING_MARK and not code_before.endswith(STRING_MARK)
        return SourceSpan(site.start, site.end) if opens_literal else None
    if sink == "after-flag":
        return _argument_after_flag(site, rule)
    if sink == "for-shell":
        text_above = source.text[max(site.start - 300, 0) : site.end]
        if not rule.regex("shell_above").search(text_above):
            return None
    is_definition = compile_regex(r"\b(?:def|function|func)\s+$").search(code_before)
    if site.in_literal or is_definition or _is_name_rebound(site, rule):
        return None
    if sink == "option":
        return _command_beside_shell_option(site)
    return _command_argument(site, sink)


def _argument_after_flag(site: Site, rule: Rule) -> SourceSpan | None:
    """Finds the command in a list such as `["sh", "-c", command]`."""
    source = site.source
    if not rule.regex("shell_name").search(source.text[site.statement.start : site.start]):
        return None
    separator = compile_regex(r"^(?:,|\)\s*\.arg\()").search(source.code[site.end - 1 : site.statement.end])
    if separator is None:
        return None
    return source.arguments(site.end - 1 + separator.end())[0]


def _command_beside_shell_option(site: Site) -> SourceSpan | None:
    """Finds the command of the call that has an option such as `shell=True`."""
    start = site.source.opening(site.start)
    if start is None:
        return None
    arguments = site.source.arguments(start)
    if site.source.language != "javascript":
        return arguments[0]
    # Node joins everything before the options into one command line.
    last_before_options = arguments[max(len(arguments) - 2, 0)]
    return SourceSpan(arguments[0].start, last_before_options.end)


def _command_argument(site: Site, sink: str) -> SourceSpan | None:
    source = site.source
    arguments = source.arguments(site.end)
    if sink == "last":
        has_trailing_comma = len(arguments) > 1 and not source.code_of(arguments[-1]).strip()
        return arguments[-2] if has_trailing_comma else arguments[-1]
    if sink == "only" and len(arguments) > 1:
        second = source.code_of(arguments[1]).strip()
        is_keyword_argument = compile_regex(r"^(?:\w+: |:\w+ =>)").search(second)
        if not is_keyword_argument and "popen" not in site.hit.match.group():
            return None
    is_list = source.code_of(arguments[0]).strip().startswith(("[", "*", "%w", "array("))
    return None if is_list else arguments[0]


def _is_name_rebound(site: Site, rule: Rule) -> bool:
    """Whether the file gives the called function's name to something else."""
    source = site.source
    name = source.text[site.start : site.end].rstrip("( ")
    is_method = source.code[site.start - 1] == "."
    if not name.isidentifier() or is_method or source.language not in ("python", "javascript"):
        return False
    for binding in find_bindings(source, name, site.start):
        if not rule.regex("shell_module").search(source.text_of(binding.span)):
            return True
    return False


def _judge_command(site: Site, command: SourceSpan, rule: Rule) -> UnsafeRun | None:
    """Decides by the command's origin and the file's role whether to fail, warn or say nothing."""
    value = _trace_command(site, command, rule)
    if value.origin <= Origin.OWN:
        return None
    if (
        value.origin is not Origin.OUTSIDE
        and not rule.flag("report_routine")
        and _is_routine(site, command, value, rule)
    ):
        return None
    eval_kind = site.hit.pattern.facts.get("eval")
    in_build = rule.globs("build").match(site.hit.path)
    in_tooling = rule.globs("tooling").match(site.hit.path)
    if site.role.is_for_tests:
        if value.origin != Origin.OUTSIDE or not rule.regex("download").search(site.statement_with_values()):
            return None
        weak = True
    elif value.origin == Origin.OUTSIDE:
        weak = _is_in_warning_list(site, rule) or (in_tooling and _is_wrapper(site, command, rule))
    elif eval_kind:
        if eval_kind == "outside-only" or in_build or _was_run_before(site, command, value, rule):
            return None
        # Code that a call has loaded or compiled is most often the program's own.
        weak = value.origin == Origin.UNKNOWN or "(" in site.source.code_of(command)
    elif not value.concatenated:
        if value.origin != Origin.PARAMETER or in_build or in_tooling or _was_run_before(site, command, value, rule):
            return None
        weak = True
    elif value.origin == Origin.PARAMETER:
        is_chore = in_tooling and rule.regex("release_chore").search(site.source.text_of(command)) is not None
        weak = in_build or is_chore or _looks_guarded(site, value, rule)
    else:
        weak = in_build or in_tooling or _looks_guarded(site, value, rule)
    evaluated = _values_behind(site.source, command) if eval_kind else []
    inputs = digest(value.origin.name, *evaluated)
    return UnsafeRun(_finding(site, value, rule, weak=weak)._replace(inputs=inputs), value.origin)


def _is_routine(site: Site, command: SourceSpan, value: TracedValue, rule: Rule) -> bool:
    """For text that does not visibly come from outside: whether the call is one that seldom gets any."""
    if rule.globs("own_scripts").match(site.hit.path):
        return True
    if "eval" in site.hit.pattern.facts:
        return False
    if not value.concatenated:
        return not _is_given_by_framework(site.source, command, rule)  # else the function is there to run commands
    # Whoever spells out `sh -c` means to run a script, and joins it from pieces that the program has made.
    if value.origin is not Origin.UNKNOWN or site.hit.pattern.facts["sink"] != "after-flag":
        return False
    return bool(_values_behind(site.source, command))


def _is_given_by_framework(source: SourceFile, command: SourceSpan, rule: Rule) -> bool:
    """Whether it comes from a parameter of a callback or a decorated function, which a framework calls."""
    for value in trace_values(source, command):
        for name, offset in find_variables(source.code_of(value), source.language):
            for binding in find_bindings(source, name, value.start + offset):
                if binding.kind != "parameter":
                    continue
                line_above = source.code_of(source.line(max(binding.span.start - 1, 0)))
                is_decorated = rule.regex("decorator").search(rule.regex("plain_decorator").sub("", line_above))
                if is_decorated or rule.regex("callback").search(source.code_of(binding.span)):
                    return True
    return False


def _values_behind(source: SourceFile, command: SourceSpan) -> list[str]:
    """Returns what the command's variables are set to, whatever the layout."""
    return ["".join(source.text_of(span).split()) for span in trace_values(source, command)[1:]]


def _was_run_before(site: Site, command: SourceSpan, value: TracedValue, rule: Rule) -> bool:
    """Whether removed calls of the same kind ran this variable as often, so that the call is only moved or edited."""
    hit = site.hit
    if hit.removed or value.concatenated or not hit.file.removed_count:
        return False
    old_calls = 0
    for line in hit.file.removed:
        if len(line.text) > CONTEXT_CHARS:
            continue
        for match in hit.pattern.matches(line.text):
            old_site = site_of(hit._replace(match=match, line=line.number, text=line.text, removed=True))
            if old_site is None or old_site.role is not site.role or _evaluates_more(site, old_site):
                continue
            old_command = _find_command(old_site, rule)
            if old_command is None:
                continue
            old = trace_origin(old_site.source, old_command, rule)
            if "eval" in hit.pattern.facts:
                is_same = old.origin >= value.origin and _input_of(old_site, old_command) == _input_of(site, command)
            else:
                is_same = old.origin >= Origin.UNKNOWN
            if is_same and old.name == value.name:
                old_calls += 1
    new_calls = 0
    for line in hit.file.added:
        if value.name in line.text:
            new_calls += len(list(hit.pattern.matches(line.text)))
    return old_calls >= max(new_calls, 1)


def _input_of(site: Site, command: SourceSpan) -> list[str]:
    return ["".join(site.source.text_of(command).split()), *_values_behind(site.source, command)]


def _evaluates_more(new: Site, old: Site) -> bool:
    """Whether `eval` becomes `exec` or the like, or loses an argument that may have confined it."""
    if "eval" not in new.hit.pattern.facts:
        return False
    if new.hit.match.group().strip() != old.hit.match.group().strip():
        return True
    return len(new.source.arguments(new.end)) < len(old.source.arguments(old.end))


def _looks_guarded(site: Site, value: TracedValue, rule: Rule) -> bool:
    """Quotes stop an accident, though no attack. And a folder of the program's own is rarely an attacker's to name."""
    name = escape(value.name)
    in_quotes = (
        rf"""["'][^\s"']*[$#]?\{{{name}[^{{}}]*\}}[^\s"']*\\?["'][^,)]|JSON\.stringify\({name}|{name}\.replace\(/\[\^"""
    )
    if compile_regex(in_quotes).search(site.source.text_of(site.statement)):
        return True
    return rule.regex("own_place").search(value.name) is not None


def _trace_command(site: Site, command: SourceSpan, rule: Rule) -> TracedValue:
    """Traces it within its function. Other functions are only searched for text from outside."""
    value = trace_origin(site.source, command, rule)
    if value.origin in (Origin.UNKNOWN, Origin.PARAMETER):
        for span in islice(trace_values_through_calls(site.source, command), _MAX_CALLS_FOLLOWED):
            site.hit.allowance.spend(site.hit.path, _COST_OF_FOLLOWING)
            if _is_remote_input(site.source, span, rule):
                return value._replace(origin=Origin.OUTSIDE)
    return value


def _is_remote_input(source: SourceFile, span: SourceSpan, rule: Rule) -> bool:
    """Whether it is outside text other than the command line, which a tool's user could have run anyway."""
    if trace_origin(source, span, rule).origin != Origin.OUTSIDE:
        return False
    values = map(source.code_of, trace_values(source, span))
    return not any(map(rule.regex("command_line").search, values))


def _is_wrapper(site: Site, command: SourceSpan, rule: Rule) -> bool:
    """Whether the only outside text is the script's whole command line, which whoever typed it could have run."""
    code = "\n".join(map(site.source.code_of, trace_values(site.source, command)))
    rest = rule.regex("own_arguments").sub("", code)
    return rest != code and not rule.regex("outside_code").search(rest)


# A changed line that feeds a call elsewhere in the file


@lru_cache(maxsize=2)
def _may_have_unchanged_sink(file: FileChange, old: bool, sink_regex: str) -> bool:
    """Most files run no text at all, and need not be parsed."""
    if file.created:
        return False
    text = file.old_text() if old else file.new_text()
    return compile_regex(sink_regex).search(text) is not None


def _injected_through_variable(site: Site, rule: Rule) -> Iterator[Finding]:
    """The matched line sets a variable that an unchanged call runs."""
    source = site.source
    if source.is_shell or site.in_literal:
        return
    assigned = SourceSpan(site.end, site.statement.end)
    if trace_origin(source, assigned, rule).origin <= Origin.OWN:
        return
    later_uses = find_uses(source, site.end)[1:]
    for unsafe_run in _judge_unchanged_calls(site, map(source.statement, later_uses), rule):
        yield unsafe_run.finding


def _injected_through_function(site: Site, rule: Rule) -> Iterator[Finding]:
    """The matched line passes outside text to a function in which an unchanged call runs it."""
    source = site.source
    if source.is_shell or site.in_literal:
        return
    if not _is_remote_input(source, source.arguments(site.end)[0], rule):
        return
    body = find_function_body(source, site.hit.match["at"], site.start)
    for unsafe_run in _judge_unchanged_calls(site, [body], rule):
        if unsafe_run.origin is Origin.OUTSIDE:
            yield unsafe_run.finding


def _judge_unchanged_calls(site: Site, spans: Iterable[SourceSpan], rule: Rule) -> Iterator[UnsafeRun]:
    """Judges the calls in `spans`, and reports them at the changed line of `site`."""
    for call in _find_unchanged_calls(site, spans):
        call_site = site_of(call)
        if call_site is None:
            continue
        unsafe_run = _judge_call(call_site, rule)
        if unsafe_run:
            yield UnsafeRun(unsafe_run.finding._replace(line=site.hit.line), unsafe_run.origin)


def _find_unchanged_calls(site: Site, spans: Iterable[SourceSpan]) -> Iterator[Hit]:
    hit = site.hit
    patterns = [pattern for pattern in _call_patterns() if pattern.applies_to(hit.path)]
    lines: set[int] = set()
    for span in spans:
        first = bisect_right(site.source.line_starts, span.start)
        last = bisect_right(site.source.line_starts, span.end - 1)
        lines.update(range(first, last + 1))
    for line in sorted(lines - _changed_lines(hit.file, hit.removed)):
        text = hit.file_lines()[line - 1]
        if len(text) > CONTEXT_CHARS:
            continue
        for pattern in patterns:
            for match in pattern.matches(text):
                yield hit._replace(pattern=pattern, match=match, line=line, text=text)


@lru_cache(maxsize=2)
def _changed_lines(file: FileChange, old: bool) -> frozenset[int]:
    lines = file.removed if old else file.added
    return frozenset(line.number for line in lines)


@cache
def _call_patterns() -> list[Pattern]:
    return [pattern for pattern in built_in().patterns if pattern.facts.get("sink") in _CALL_SINKS]


def _injected_through_alias(site: Site, rule: Rule) -> Iterator[Finding]:
    """The matched line gives another name to a function that runs a shell. The calls of that name are judged."""
    if site.in_literal:
        return
    source = site.source
    alias = next(filter(None, site.hit.match.groups()))
    for offset in find_mentions_after(source, alias, site.end):
        alias_end = offset + len(alias)
        if not source.code.startswith("(", alias_end):
            continue
        command = source.arguments(alias_end + 1)[0]
        line = bisect_right(source.line_starts, offset)
        call = site.hit._replace(line=line, text=source.text_of(source.line(offset)))
        unsafe_run = _judge_command(site._replace(hit=call), command, rule)
        if unsafe_run:
            yield unsafe_run.finding


# A shell script


def _download_and_run(site: Site, rule: Rule) -> Iterator[Finding]:
    """Set-up scripts and images do this all the time. Programs and tests have little cause to."""
    if site.source.is_shell and site.role is not Role.TEST:
        return
    if is_run(site) and starts_command(site):
        is_plain_http = "http://" in site.hit.match.group()
        yield site.finding(rule, weak=site.source.is_shell or not is_plain_http)


def _injected_in_script(site: Site, sink: str, rule: Rule) -> Iterator[Finding]:
    source = site.source
    if not source.is_shell or is_mentioned(site):
        return
    if site.in_literal and site.role is not Role.CI:
        return
    value = trace_origin(source, _script_command(site, sink), rule)
    if value.origin != Origin.OUTSIDE:
        return
    text = site.statement_with_values()
    is_download = rule.regex("download").search(text) is not None
    if site.role is Role.FIXTURE or (site.role is Role.TEST and not is_download):
        return
    if is_download and site.role is Role.INSTRUCTIONS:
        return  # G4 judges these, and knows which installers are allowed.
    is_argument = not is_download and _is_function_argument(site, text, rule)
    if is_argument and rule.globs("tooling").match(site.hit.path):
        return
    if rule.globs("images").match(site.hit.path) and sink == "piped" and _is_toolchain_installer(site, rule):
        return
    is_routine = rule.regex("routine_script").search(source.text_of(site.statement)) is not None
    weak = is_routine or is_argument or site.role is Role.TEST or _is_in_warning_list(site, rule, "sourced")
    yield _finding(site, value, rule, weak=weak)


def _is_toolchain_installer(site: Site, rule: Rule) -> bool:
    download = site.source.text_of(_script_command(site, "piped")).replace("\\\n", " ")
    return rule.regex("toolchain_installer").fullmatch(" ".join(download.split())) is not None


def _script_command(site: Site, sink: str) -> SourceSpan:
    if sink == "piped":
        return SourceSpan(site.statement.start, site.start)
    if sink == "group":
        return SourceSpan(site.end - len(site.hit.match["command"]), site.end)
    rest = SourceSpan(site.end, site.statement.end)
    if sink == "word":
        word = compile_regex(_SHELL_WORD).match(site.source.text_of(rest))
        if word:
            return SourceSpan(site.end, site.end + word.end())
    return rest


def _is_function_argument(site: Site, text: str, rule: Rule) -> bool:
    """Inside a function, `$1` comes from the script itself."""
    without_arguments = compile_regex(r"\$\{?[1-9@*]").sub("", text)
    if without_arguments == text or rule.regex("outside_shell").search(without_arguments):
        return False
    enclosing_lines = map(site.source.text_of, site.source.parents(site.start))
    return any(map(rule.regex("shell_function").search, enclosing_lines))


# An expression in a CI workflow


def _injected_in_workflow(site: Site, rule: Rule) -> Iterator[Finding]:
    if not _is_in_script_key(site, rule):
        return
    expression = rule.regex("comparison").sub("", site.hit.match.group())
    texts = [expression]
    for variable in compile_regex(r"\benv\.(\w+)").findall(expression):
        for binding in find_bindings(site.source, variable, site.start):
            texts.append(site.source.text_of(binding.span))
    dotted = compile_regex(r"\['(\w+)'\]").sub(r".\1", " ".join(texts))
    untrusted = rule.regex("attacker_context").search(dotted)
    if untrusted:
        name = untrusted.group().strip(" })")
        yield site.finding(rule, f"{site.hit.pattern.message}: anyone can choose `{name}`")


def _is_in_script_key(site: Site, rule: Rule) -> bool:
    """A job may be called `run` too, but then that key holds a table, and is not the nearest."""
    is_nearest = True
    for line in site.source.parents(site.start):
        match = compile_regex(_YAML_KEY).search(site.source.text_of(line))
        if match is None:
            continue
        key, inline_value = match.groups()
        if key in rule.lists["script_keys"] and (inline_value or is_nearest):
            return True
        is_nearest = False
    return False
