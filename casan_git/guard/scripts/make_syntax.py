"""Read a Makefile's rules, variables, conditions and includes. What only running it would tell becomes a hole."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from casan_git.detect.shell.command import HOLE_OPEN, make_absolute, make_hole
from casan_git.guard.paths import expand_wildcards
from casan_git.guard.scripts.script import UnreadError, read_text

_MAX_FILES = 200
_DEPENDENCY_LISTS = (".d", ".Po", ".Plo", "depend.make")
_MAX_DEPENDENCY_LISTS = 20
_MAX_DEPTH = 12
_MAX_EXPANSIONS = 100_000
_MAX_EXPANDED_LENGTH = 8 << 20
_MAX_LIST_LENGTH = 5000
_MAX_VALUE_LENGTH = 20_000
_CONDITIONALS = ("ifeq", "ifneq", "ifdef", "ifndef")
_INCLUDES = ("include", "-include", "sinclude")
_CLOSING = {"(": ")", "{": "}"}
_UNKNOWN = make_hole("value")


class MakeRule(NamedTuple):
    path: str
    prerequisites: list[str]
    order_only: list[str]
    recipe: list[str]
    variables: dict[str, str]
    """Those that are set for this target alone."""


class Makefile:
    def __init__(self, folder: str, goals: Sequence[str], environment: Sequence[str], overrides: Sequence[str]) -> None:
        self.rules: dict[str, MakeRule] = {}
        self.files: list[str] = []
        self.problem: str | None = None
        """The limit that was reached, if any."""
        self._patterns: list[str] = []
        self._folder = folder
        self._overrides = _parse_settings(overrides)
        self._variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": folder, "PWD": folder, "HOME": "$$HOME"}
        self._variables["MAKECMDGOALS"] = " ".join(goals)
        self._variables |= _parse_settings(environment) | self._overrides
        self._dependency_list_count = 0
        self._expansion_count = 0
        self._expanded_length = 0

    def list_default_goals(self) -> list[str]:
        if ".DEFAULT_GOAL" in self._variables:
            return self.expand("$(.DEFAULT_GOAL)").split()
        return [name for name in self.rules if not name.startswith(".") and "%" not in name][:1]

    def find_rule(self, target: str) -> tuple[MakeRule | None, str]:
        """Returns the rule, and what its `%` stands for. A target without a recipe takes that of a pattern."""
        own = self.rules.get(target)
        if own is not None and (own.recipe or self.is_phony(target)):
            return own, ""
        for pattern in self._patterns:
            rule = self.rules[pattern]
            prefix, _, suffix = pattern.partition("%")
            if (prefix or suffix) and target.startswith(prefix) and target.endswith(suffix):
                stem = target.removeprefix(prefix).removesuffix(suffix)
                return (rule if own is None else _combine_rules(rule, own)), stem
        return own, ""

    def is_phony(self, target: str) -> bool:
        return ".PHONY" in self.rules and target in self.rules[".PHONY"].prerequisites

    def read(self, path: str) -> None:
        current_rules: list[MakeRule] = []
        lines = self._skip_untaken_branches(self._load(path).replace("\\\n", " ").split("\n"))
        for line in lines:
            if line.startswith("\t") and current_rules:
                for rule in current_rules:
                    rule.recipe.append(line)
                continue
            statement = line.partition("#")[0].strip().removeprefix("export ").removeprefix("override ")
            keyword, rest = _split_keyword(statement)
            if keyword == "define":
                self._variables[rest.rstrip(":?= ")] = _read_definition(lines)
            elif keyword in _INCLUDES:
                for pattern in self.expand(rest).split():
                    for included in expand_wildcards(make_absolute(pattern, self._folder)):
                        self.read(make_absolute(included, "/"))
            elif statement:
                current_rules = self._read_statement(statement, path)

    def _load(self, path: str) -> str:
        if path in self.files:
            return ""
        if path.endswith(_DEPENDENCY_LISTS):
            # A compiler writes one for each source file. They hold no recipes.
            self._dependency_list_count += 1
            if self._dependency_list_count > _MAX_DEPENDENCY_LISTS:
                return ""
        if len(self.files) >= _MAX_FILES:
            self.problem = f"it includes more than {_MAX_FILES} files"
            return ""
        try:
            text = read_text(path)
        except UnreadError as error:
            self.problem = error.reason
            text = ""
        if text is not None and not path.endswith(_DEPENDENCY_LISTS):
            self.files.append(path)
        return text or ""

    def _split_list(self, text: str) -> list[str]:
        words = text.split()
        if len(words) > _MAX_LIST_LENGTH:
            self.problem = f"a list has more than {_MAX_LIST_LENGTH:,} words"
        return words[:_MAX_LIST_LENGTH]

    def _skip_untaken_branches(self, lines: Sequence[str]) -> Iterator[str]:
        """Both branches of a condition that cannot be decided are kept."""
        is_taken: list[bool] = []
        is_settled: list[bool] = []
        for line in lines:
            keyword, rest = _split_keyword(line.partition("#")[0].strip(" "))
            if keyword in _CONDITIONALS:
                holds = self._evaluate_condition(keyword, rest)
                is_taken.append(holds is not False)
                is_settled.append(holds is True)
            elif keyword == "else" and is_taken:
                keyword, rest = _split_keyword(rest)
                holds = self._evaluate_condition(keyword, rest) if keyword else True
                is_taken[-1] = holds is not False and not is_settled[-1]
                is_settled[-1] |= holds is True
            elif keyword == "endif" and is_taken:
                is_taken.pop()
                is_settled.pop()
            elif all(is_taken):
                yield line

    def _evaluate_condition(self, keyword: str, text: str) -> bool | None:
        """A variable that neither the Makefile nor the command line sets counts as empty."""
        text = text.strip()
        if keyword in ("ifdef", "ifndef"):
            return bool(self._variables.get(text)) == (keyword == "ifdef")
        sides = []
        for side in _split_at_commas(text[1:-1]) if text.startswith("(") else text.split():
            side = side.strip(" '\"")
            is_unset = side[2:-1].isidentifier() and side.startswith("$") and side[2:-1] not in self._variables
            sides.append("" if is_unset else self.expand(side))
        if len(sides) != 2 or HOLE_OPEN in "".join(sides):
            return None
        return (sides[0] == sides[1]) == (keyword == "ifeq")

    def _read_statement(self, statement: str, path: str) -> list[MakeRule]:
        """Reads an assignment, or the first line of a rule. Returns the rules that a recipe below belongs to."""
        position = _find_outside_references(statement, ":=")
        if position is None:
            return []
        if statement[position:].lstrip(":").startswith("="):
            self._assign(statement, self._variables)
            return []
        rest, _, inline_recipe = statement[position:].lstrip(":").partition(";")
        rules = []
        for target in self._split_list(self.expand(statement[:position])):
            if "%" in target and target not in self.rules:
                self._patterns.append(target)
            rule = self.rules.setdefault(target, MakeRule(path, [], [], [], {}))
            rules.append(rule)
            if _find_outside_references(rest, "=") is not None:
                self._assign(rest.strip().removeprefix("export "), rule.variables)
                continue
            prerequisites, _, order_only = self.expand(rest).partition("|")
            rule.prerequisites.extend(prerequisites.split())
            rule.order_only.extend(order_only.split())
            if inline_recipe:
                rule.recipe.append(inline_recipe)
        return rules

    def _assign(self, statement: str, variables: dict[str, str]) -> None:
        left, _, value = statement.partition("=")
        name = left.rstrip(":?+! \t")
        value = value.strip()
        if name in self._overrides or (left.endswith("?") and name in self._variables):
            return
        if left.endswith("+"):
            value = f"{variables.get(name, '')} {value}"
        elif left.endswith("!"):
            value = _UNKNOWN
        elif left.endswith(":"):
            value = self.expand(value).replace("$", "$$")
        variables[name] = value

    def expand(self, text: str, local: Mapping[str, str] | None = None, depth: int = 0) -> str:
        """`local` holds a recipe's automatic variables, and the arguments of `$(call …)`."""
        pieces = []
        position = 0
        while (start := text.find("$", position)) >= 0:
            pieces.append(text[position:start])
            position = _find_reference_end(text, start)
            reference = text[start + 1 : position]
            if reference == "$":
                pieces.append("$")
            elif reference[:1] in _CLOSING:
                pieces.append(self._evaluate(reference[1:-1], local or {}, depth + 1))
            else:
                pieces.append(self._evaluate(reference, local or {}, depth + 1))
        return "".join(pieces) + text[position:]

    def _evaluate(self, reference: str, local: Mapping[str, str], depth: int) -> str:
        self._expansion_count += 1
        is_exhausted = self._expansion_count > _MAX_EXPANSIONS or self._expanded_length > _MAX_EXPANDED_LENGTH
        if is_exhausted:
            self.problem = "its variables take too many steps to work out"
        if depth > _MAX_DEPTH or is_exhausted:
            return _UNKNOWN
        function, is_function, text = reference.partition(" ")
        if is_function:
            value = self._call_function(function, text, local, depth)
        else:
            name = self.expand(reference, local, depth)
            definition = local.get(name, self._variables.get(name))
            if definition is None:
                return make_hole(name) if name.isidentifier() else _UNKNOWN
            value = self.expand(definition, local, depth)
        self._expanded_length += len(value)
        return value if len(value) <= _MAX_VALUE_LENGTH else _UNKNOWN

    def _call_function(self, function: str, text: str, local: Mapping[str, str], depth: int) -> str:
        if function not in ("call", "wildcard", "strip", "abspath", "realpath", "shell", "foreach", "addprefix"):
            return _UNKNOWN
        if function == "shell":
            return self._folder if text == "pwd" else _UNKNOWN
        arguments = _split_at_commas(text)
        if function == "foreach" and len(arguments) == 3:
            items = self._split_list(self.expand(arguments[1], local, depth))
            results = [self.expand(arguments[2], {**local, arguments[0].strip(): item}, depth) for item in items]
            return " ".join(results)
        values = [self.expand(argument, local, depth).strip() for argument in arguments]
        if function == "addprefix":
            return " ".join([values[0] + word for word in self._split_list(values[-1])])
        if function == "call":
            parameters = {str(number): value.replace("$", "$$") for number, value in enumerate(values)}
            return self._evaluate(values[0], {**local, **parameters}, depth + 1)
        return values[0]


def _combine_rules(pattern_rule: MakeRule, own: MakeRule) -> MakeRule:
    return pattern_rule._replace(
        prerequisites=pattern_rule.prerequisites + own.prerequisites,
        order_only=pattern_rule.order_only + own.order_only,
        variables=pattern_rule.variables | own.variables,
    )


def _parse_settings(settings: Sequence[str]) -> dict[str, str]:
    variables = {}
    for setting in settings:
        name, _, value = setting.partition("=")
        variables[name] = value
    return variables


def _split_keyword(statement: str) -> tuple[str, str]:
    """A line that starts with a tab has no keyword."""
    keyword, _, rest = statement.replace("\t", " ").partition(" ")
    return keyword, rest.strip()


def _read_definition(lines: Iterator[str]) -> str:
    body = []
    for line in lines:
        if line.partition("#")[0].strip() == "endef":
            break
        body.append(line.lstrip("@-+ \t"))
    return "\n".join(body)


def _find_reference_end(text: str, start: int) -> int:
    """`start` is the position of a `$`."""
    opening = text[start + 1 : start + 2]
    if opening not in _CLOSING:
        return start + 2
    depth = 0
    for position in range(start + 1, len(text)):
        if text[position] == opening:
            depth += 1
        elif text[position] == _CLOSING[opening]:
            depth -= 1
            if depth == 0:
                return position + 1
    return len(text)


def _find_outside_references(text: str, characters: str, start: int = 0) -> int | None:
    position = start
    while position < len(text):
        if text[position] in characters:
            return position
        if text[position] == "$":
            position = _find_reference_end(text, position)
        else:
            position += 1
    return None


def _split_at_commas(text: str) -> list[str]:
    pieces = []
    start = 0
    while (comma := _find_outside_references(text, ",", start)) is not None:
        pieces.append(text[start:comma])
        start = comma + 1
    return [*pieces, text[start:]]
