"""Validate rule files and reduce them to plain data that can be cached."""

from collections.abc import Mapping

from casan_git.detect.patterns import Pattern, build_index
from casan_git.detect.regex import compiled
from casan_git.policy.document import Node, parse, suggestion
from casan_git.policy.rule import Lists, Option, Plain, Rule

SHARED = "shared.yaml"
_SEVERITIES = ("WARN", "FAIL")
_CLASSES = ("bottom-line", "guardrail", "convention")
_NEEDS = ("diff", "message", "task", "trace", "workflow")
_KEYS = (
    *("id", "name", "class", "severity", "agent_severity", "summary", "details", "fix"),
    *("messages", "paths", "exclude", "patterns", "examples"),
)
# A project's rules are data only: nothing in a checkout can name code to run.
_BUILT_IN_KEYS = ("extended", "needs", "strict", "check", "judge", "options", "lists", "regexes", "tables")
_PATTERN_KEYS = (
    *("id", "regex", "keywords", "trigger", "unless", "paths", "exclude", "message", "fix", "weak", "facts"),
    *("example_path", "match", "pass"),
)


def compile_built_in(files: Mapping[str, bytes]) -> Plain:
    shared = parse(SHARED, files[SHARED]).table("paths", "agents")
    lists = {name: node.texts() for name, node in shared["paths"].members().items()}
    agents = {name: node.texts() for name, node in shared["agents"].members().items()}
    documents = [parse(name, content) for name, content in files.items() if name != SHARED]
    rules, patterns = _compile(documents, lists, {})
    rules.sort(key=lambda rule: (rule.id[0], int(rule.id[1:])))
    return [tuple(rule) for rule in rules], [tuple(pattern) for pattern in patterns], lists, agents


def compile_project(files: Mapping[str, bytes], lists: Lists, built_in: Mapping[str, Rule]) -> Plain:
    documents = [node for name, content in files.items() if (node := parse(name, content)).present]
    rules, patterns = _compile(documents, lists, built_in)
    # A rule's own examples would trip it.
    rules = [rule._replace(exclude=(*rule.exclude, ".casan/rules/")) for rule in rules]
    return [tuple(rule) for rule in rules], [tuple(pattern) for pattern in patterns], {}, {}


def _compile(documents: list[Node], lists: Lists, built_in: Mapping[str, Rule]) -> tuple[list[Rule], list[Pattern]]:
    """Rules first, then the files that extend one; patterns keep the order of their files' names."""
    rules: dict[str, Rule] = {}
    for node in documents:
        if "extends" not in node.lowered():
            rule = _rule(node, lists, project=bool(built_in))
            if rule.id in rules or rule.id in built_in:
                node.lowered()["id"].fail(f"there is already a rule {rule.id}", "Choose another id, or use `extends`.")
            rules[rule.id] = rule
    patterns = []
    for node in documents:
        members = node.lowered()
        if "extends" in members:
            owner = node.table("extends", "patterns", "examples")["extends"].choice([*built_in, *rules])
        else:
            owner = members["id"].text().upper()
        for number, item in enumerate(members["patterns"].items() if "patterns" in members else (), 1):
            patterns.append(_pattern(item, owner, number, lists, project=bool(built_in)))
    return list(rules.values()), patterns


def _rule(node: Node, lists: Lists, project: bool) -> Rule:
    if project:
        node.table(*_KEYS)
    fields = node.table(*_KEYS, *_BUILT_IN_KEYS)
    rule_id = fields["id"].text().upper()
    if not compiled(r"[A-Z][A-Z0-9_-]{0,39}").fullmatch(rule_id):
        fields["id"].fail("an id is a letter followed by letters, digits, `-` or `_`")
    check = fields["check"].text("")
    if not check and not fields["patterns"].items():
        if not fields["paths"].items():
            node.fail("the rule has neither `patterns` nor `paths`, so it could never fire")
        check = "project.touched_path"
    severity = fields["severity"].choice(_SEVERITIES, "FAIL")
    name = fields["name"].text(rule_id.lower())
    return Rule(
        id=rule_id,
        name=name,
        rule_class=fields["class"].choice(_CLASSES, "convention"),
        severity=severity,  # type: ignore[arg-type]
        agent_severity=fields["agent_severity"].choice(_SEVERITIES, severity),  # type: ignore[arg-type]
        summary=fields["summary"].text(name).strip(),
        details=fields["details"].text("").strip(),
        fix=fields["fix"].text(f"Change it so that it follows the project's rule {name}.").strip(),
        extended=fields["extended"].flag(),
        needs=tuple(item.choice(_NEEDS) for item in fields["needs"].items()),
        strict=fields["strict"].flag(),
        messages=fields["messages"].flag(),
        check=check,
        judge=fields["judge"].text(""),
        include=expand(fields["paths"], lists),
        exclude=expand(fields["exclude"], lists),
        options={name: _option(value) for name, value in fields["options"].members().items()},
        lists={name: expand(value, lists) for name, value in fields["lists"].members().items()},
        regexes={name: value.regex() for name, value in fields["regexes"].members().items()},
        tables={name: value.value for name, value in fields["tables"].members().items()},
    )


def _pattern(node: Node, rule: str, number: int, lists: Lists, project: bool) -> Pattern:
    fields = node.table(*_PATTERN_KEYS)
    pattern = Pattern(
        rule=rule,
        id=fields["id"].text(f"pattern-{number}"),
        regex=fields["regex"].regex(),
        keywords=fields["keywords"].texts(),
        trigger=fields["trigger"].text(""),
        unless=fields["unless"].regex(""),
        paths=expand(fields["paths"], lists),
        exclude=expand(fields["exclude"], lists),
        message=fields["message"].text("").strip(),
        fix=fields["fix"].text("").strip(),
        weak=fields["weak"].flag(),
        facts={name: str(value.value) for name, value in fields["facts"].members().items()},
    )
    if not all(pattern.keywords):
        fields["keywords"].fail("a keyword is empty")
    if project and pattern.trigger:
        try:
            build_index([pattern])
        except ValueError as error:
            fields["trigger"].fail(str(error), "Use `keywords`, or a simpler expression.")
    return pattern


def expand(node: Node, lists: Lists) -> tuple[str, ...]:
    """Texts, with each `$name` replaced by that shared list and each `!$name` by its exceptions."""
    texts: list[str] = []
    for item in node.items():
        text = item.text()
        name = text.removeprefix("!").removeprefix("$")
        if not text.startswith(("$", "!$")) or not name.replace("-", "").isalpha() or not name.islower():
            texts.append(text)
        elif name not in lists:
            item.fail(f"there is no shared list {name!r}", suggestion(name, lists))
        else:
            texts += ("!" + glob for glob in lists[name]) if text.startswith("!") else lists[name]
    return tuple(texts)


def _option(node: Node) -> Option:
    return node.value if isinstance(node.value, bool | int | float) else node.texts()
