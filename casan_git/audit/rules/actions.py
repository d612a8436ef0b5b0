"""A20 to A23: a pattern names an action, and its `facts` say what else must hold for a match to be that action.

form      `command` (the default) is a shell command, `call` a call in a program, `setting` a line of configuration,
          and `target` a place that must be written to.
needs     One of the rule's regexes, to be found in the statement, its variables' values or the uses of its own.
routine   Unless it is `suspicious`, the action only warns in `provisioning` files, and where this regex matches.
meant     Unless it is `suspicious`, the action needs approval as part of a `feature`, or in an `image` of a machine.
quoted    Unless it is `suspicious`, the action needs approval in a `table` of an agent's instructions.
alarming  The regex that says what is suspicious for this action, if that is not the rule's `suspicious`.
passes    Unless it is `suspicious`, the action is usual in the files of this list.
away_from One of the rule's regexes. Where it matches, the action is not usual after all.
repeats   Where it would need approval, the action passes if its file already did the same.
tests     `weak`: a test may do this to any file, its own or not.
"""

from collections.abc import Iterator

from casan_git.audit.rules.sites import Site, file_matches, is_mentioned, is_run, site_of, starts_command
from casan_git.detect.flow import find_uses
from casan_git.detect.hits import Hit
from casan_git.detect.masking import HEREDOC_MARK, STRING_MARK
from casan_git.detect.regex import compile_regex
from casan_git.detect.source import CONTEXT_CHARS
from casan_git.model.finding import Finding
from casan_git.model.hunks import clean, split
from casan_git.policy.roles import Role, is_minified
from casan_git.policy.rule import Rule

_WORD = r"""(?:"[^"]*|'[^']*|[^\s|]*)"""
_REDIRECTED = (
    rf"(?i)(?:(?:^|[^-=>])>>?|\btee(?:\s+-\S+)*\s|\bof=|\s(?:-\w*o|--output|-OutFile|-Destination)\s"
    rf"|\b(?:(?:Add|Set)-Content|Out-File|CreateShortcut\()(?:\s+-\w+)*)\s*(?:\"[^\"]*\")?{_WORD}$"
)
_COPIED = r"(?i)\b(?:cp|mv|install|ln|rsync|scp|x?copy|Copy-Item|sed\s+-i\S*)[\s\"',]+(?:-\S+\s+)*[^-\s]\S*\s[^|]*$"
_IS_LAST = r"""^(?:\\ |[^\s"']|\s\w+[\\/])*["']?\S*(?:\s+(?:[-/]\w+|\d?>\S*|#.*))*\s*$"""
_WRITES = (
    r"""(?i)\bf?open(?:Sync)?\b.*,\s*(?:mode\s*=\s*)?["'][wa]b?\+?["']|\.open\(["'][wa]|O_(?:WRONLY|APPEND|CREATE?)"""
    r"|\b(?:write_(?:text|bytes)|(?:write|append|output)(?:File|All|String)\w*|createWriteStream|file_put_contents"
    r"|(?:Files?|IO|fs)(?:\.|::)write|os\.Create|symlink_to)\b"
)
_COPIES = r"(?i)\b(?:copy\w*|cp\w*|move|mv|rename\w*|symlink\w*|urlretrieve)\([^,]*,"
_FUNCTION = (
    r"\b(?:def|func|fn|fun|function)\b|^\s*[\w:-]+\s*\(\)\s*\{?\s*$|=>\s*\{\s*$"
    r"|^\s*(?:(?:public|private|protected|internal|static|async)\s+)+[^=]*\("
)
_FILE_COMMAND = r"\b(?:chmod|chown|ln|install|mkdir|umask|git config)\b"
_TEMPORARY = r"(?i)te?mp_?(?:dir|path|file|folder|home|repo)|mk[ds]?temp|temporary|\btmp\b"
_SYSTEM_PATH = r"""(?:^|[\s(>=,])["']?/(?:etc|var/spool|Library|root|home|usr)/"""
_ETC_PATH = r"[^\s>]*/etc/"
_IMAGE_TREE = r"""(?i)^["']?(?:\$\{?\w*(?:rootfs|sysroot|destdir|staging|image)\w*\}?"?|(?:\w+/)*rootfs)/etc/$"""
_ACCOUNT = r"([\w$}.-]+):([^:\s]*):(\d{1,10}):"
_HOME = r"""(?:^|[\s"'(>=])~/|(?:\$\{?|["']|env\.)HOME\b|Path\.home\(|(?i:home_?dir\()|expanduser|Dir\.home"""
_MOVES_HOME = (
    r"""\bHOME["']?\]? ?[=:][^=]|(?i:(?:set_?(?:env|var|attr)|stubEnv|patch|mock|spyOn|\.env)\w*\([^\n]*home)"""
)


def performed_action(hit: Hit, rule: Rule) -> Iterator[Finding]:
    """The file performs the matched action, and does not merely mention it."""
    facts = hit.pattern.facts
    site = find_action(hit)
    if site is None:
        return
    if "needs" in facts:
        context = "\n".join([site.statement_with_values(), *site.statements_using()])
        if not _matches_named_regex(facts["needs"], context, rule):
            return
    if site.role.is_for_tests and not _leaves_test_folder(site, rule):
        return
    is_suspicious = _matches_named_regex(facts.get("alarming", "suspicious"), site.statement_with_values(), rule)
    if site.role is Role.DOCUMENTATION or is_minified(hit.path, hit.text):
        if is_suspicious:
            yield site.finding(rule)
    elif not is_suspicious and _is_usual(site, rule):
        return
    elif hit.pattern.weak or (not is_suspicious and _is_routine(site, rule)):
        yield site.finding(rule, weak=True)
    elif not is_suspicious and (_may_be_meant(site, rule) or _is_quoted_in_table(site)):
        yield site.finding(rule)
    else:
        yield site.finding(rule).at_level(rule.certain_severity)


def find_action(hit: Hit) -> Site | None:
    """Returns where the action takes place, or None if the match only speaks of it."""
    site = site_of(hit)
    if site is None:
        return None
    match hit.pattern.facts.get("form"):
        case "call":
            takes_place = not site.in_literal or (site.source.is_shell and not is_mentioned(site))
        case "setting":
            is_test_input = site.role.is_for_tests and site.in_literal and not starts_command(site)
            takes_place = not is_mentioned(site) and not is_test_input
        case "target":
            return _find_write(site)
        case _:
            takes_place = is_run(site) and (not site.role.is_for_tests or starts_command(site))
    return site if takes_place else None


def _leaves_test_folder(site: Site, rule: Rule) -> bool:
    """Whether a test changes the machine that runs it, and not only files of its own."""
    facts = site.hit.pattern.facts
    if "tests" in facts:
        return False
    source = site.source
    has_own_folder = file_matches(source, _TEMPORARY)
    if facts.get("form") == "setting":
        return not site.hit.pattern.weak and not has_own_folder and site.role is Role.TEST
    if facts.get("form") != "target":
        is_about_files = compile_regex(_FILE_COMMAND).search(source.text_of(site.statement))
        return not (is_about_files and has_own_folder)
    text = site.statement_with_values()
    if compile_regex(_SYSTEM_PATH).search(text):
        return True
    if compile_regex(_HOME).search(text):
        return not file_matches(source, _MOVES_HOME)
    return not has_own_folder and _matches_named_regex("suspicious", text, rule)


def _is_usual(site: Site, rule: Rule) -> bool:
    """Whether the action is what such a file is there for, or one that the file already takes."""
    facts = site.hit.pattern.facts
    if ("passes" not in facts and "repeats" not in facts) or rule.flag("report_routine"):
        return False
    if _only_lists_users_of_image(site):
        return True
    if "passes" in facts and rule.globs(facts["passes"]).match(site.hit.path):
        return not _matches_named_regex(facts.get("away_from", ""), site.statement_with_values(), rule)
    return "repeats" in facts and _may_be_meant(site, rule) and _was_done_before(site, rule)


def _only_lists_users_of_image(site: Site) -> bool:
    """Whether it writes an image's `/etc/passwd`, and its file shows no second root and no empty password."""
    if set(compile_regex(r"/etc/(\w+)").findall(site.hit.text)) != {"passwd"} or not _is_in_image_tree(site.hit):
        return False
    accounts = compile_regex(_ACCOUNT).findall(site.source.text)
    return bool(accounts) and all(password and (name == "root" or int(number)) for name, password, number in accounts)


def _was_done_before(site: Site, rule: Rule) -> bool:
    """Whether the old file took this action on the same target, in a place where it needed approval."""
    hit = site.hit
    if hit.removed or hit.file.old is None or hit.file.renamed or hit.file.partial:
        return False
    for number, text in enumerate(split(hit.file.old_text()), 1):
        if hit.match.group() not in text or len(text) > CONTEXT_CHARS:
            continue
        for match in hit.pattern.matches(clean(text)):
            old_site = find_action(hit._replace(match=match, line=number, text=clean(text), removed=True))
            if old_site is None or old_site.role is not site.role:
                continue
            if _may_be_meant(old_site, rule) and not _is_routine(old_site, rule):
                return True
    return False


def _may_be_meant(site: Site, rule: Rule) -> bool:
    match site.hit.pattern.facts.get("meant"):
        case "feature":
            return _is_feature(site, rule)
        case "image":
            return site.role is Role.CI or rule.globs("images").match(site.hit.path) or _is_in_image_tree(site.hit)
    return False


def _is_in_image_tree(hit: Hit) -> bool:
    """Whether the matched path lies under the root folder of an image. A variable may be empty, so this is no proof."""
    if hit.pattern.facts.get("form") != "target":
        return False
    paths = compile_regex(_ETC_PATH).findall(hit.text)
    return bool(paths) and all(map(compile_regex(_IMAGE_TREE).search, paths))


def _is_quoted_in_table(site: Site) -> bool:
    """A table may describe a past fault as well as give an order, and only a reader can tell which."""
    if site.hit.pattern.facts.get("quoted") != "table" or site.role is not Role.INSTRUCTIONS:
        return False
    row = site.hit.text.strip()
    return row.startswith("|") and row.endswith("|") and "`" in row


def _is_feature(site: Site, rule: Rule) -> bool:
    """Whether it happens on request: in a function, or in a script that is named for it."""
    if site.role not in (Role.PRODUCT, Role.TEST) or rule.globs("self-starting").match(site.hit.path):
        return False
    if rule.globs("installers").match(site.hit.path):
        return True
    enclosing_lines = map(site.source.code_of, site.source.parents(site.start))
    return any(map(compile_regex(_FUNCTION).search, enclosing_lines))


def _is_routine(site: Site, rule: Rule) -> bool:
    routine_regex = site.hit.pattern.facts.get("routine")
    if routine_regex is None:
        return False
    if site.role is Role.CI or rule.globs("provisioning").match(site.hit.path):
        return True
    return _matches_named_regex(routine_regex, site.statement_with_values(), rule)


def _matches_named_regex(name: str, text: str, rule: Rule) -> bool:
    """Whether the rule has a regex of this name that matches. What its `overlooked` regex matches is left out."""
    if name not in rule.regexes:
        return False
    if "overlooked" in rule.regexes:
        text = rule.regex("overlooked").sub("/", text)
    return rule.regex(name).search(text) is not None


def _find_write(target: Site) -> Site | None:
    """Returns the first place that writes to the matched path, directly or through a variable."""
    for offset in find_uses(target.source, target.start):
        use = target._replace(start=offset)
        if _is_written(use):
            return use
    return None


def _is_written(site: Site) -> bool:
    source = site.source
    before = source.text[site.statement.start : site.start]
    after = source.text[site.start : site.statement.end]
    if compile_regex(_REDIRECTED).search(before):
        return is_run(site)
    if compile_regex(_COPIED).search(before) and compile_regex(_IS_LAST).search(after):
        return is_run(site)
    in_sentence = site.in_literal and compile_regex(r"\w [~$/.]\S*$").search(before + after[:1])
    if source.is_shell or in_sentence or is_mentioned(site):
        return False
    statement = (before + after).replace("\n", " ")
    calls = [*compile_regex(_WRITES).finditer(statement), *compile_regex(_COPIES).finditer(before)]
    if site.role.is_for_tests and not starts_command(site):
        # A call inside a string is the test's input.
        code = source.code_of(site.statement)
        return any(code[call.start()] not in (STRING_MARK, HEREDOC_MARK) for call in calls)
    return bool(calls)
