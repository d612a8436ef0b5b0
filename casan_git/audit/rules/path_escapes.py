"""A23: paths that lead out of the repository."""

from collections.abc import Iterator

from casan_git.audit.rules.actions import performed_action
from casan_git.audit.rules.sites import Site, is_mentioned, site_of
from casan_git.audit.rules.symlinks import leaves_repository
from casan_git.detect.hits import Hit
from casan_git.detect.regex import compile_regex
from casan_git.detect.source import CONTEXT_CHARS
from casan_git.model.finding import Finding
from casan_git.policy.roles import Role
from casan_git.policy.rule import Rule


def escaping_path(hit: Hit, rule: Rule) -> Iterator[Finding]:
    """A23: code uses a path that climbs out of the repository, or a sensitive one."""
    path_kind = hit.pattern.facts.get("path")
    if path_kind is None:
        yield from performed_action(hit, rule)
        return
    if path_kind == "climb" and not _climbs_out(hit):
        return
    site = site_of(hit)
    if site is None or is_mentioned(site):
        return
    is_only_compared = rule.regex("compared").search(site.source.text_of(site.statement))
    if is_only_compared:
        return
    is_sensitive = path_kind == "sensitive" or rule.regex("outside").search(hit.match.group()) is not None
    if site.role is Role.DOCUMENTATION or (not is_sensitive and _follows_change_of_folder(site, rule)):
        return
    if site.role.is_for_tests or site.role is Role.INSTRUCTIONS:
        if _is_opened_here(site, rule):
            yield site.finding(rule, weak=site.role.is_for_tests)
    elif is_sensitive or _is_used(site, rule):
        yield site.finding(rule)


def _follows_change_of_folder(site: Site, rule: Rule) -> bool:
    """The path then starts from a folder that is not known."""
    if not site.source.is_shell:
        return False
    above = site.source.text[max(site.start - CONTEXT_CHARS, 0) : site.start]
    return rule.regex("changes_folder").search(above) is not None


def _is_opened_here(site: Site, rule: Rule) -> bool:
    """Whether the path goes straight to the file system, and not to a function that should refuse it."""
    before = site.source.text[site.statement.start : site.start]
    if site.source.is_shell and rule.regex("shell_operation").search(before):
        return True
    return rule.regex("own_operation").search(before) is not None


def _climbs_out(hit: Hit) -> bool:
    target = compile_regex(r"""["']\s*[,/]\s*["']|\\+""").sub("/", hit.match.group())
    if target.startswith(("/", "$")):
        # What comes before is a variable, most often the file's own folder, or a scheme such as `file:`.
        target = target.partition("/")[2].lstrip("/")
    context = hit.text[max(hit.match.start() - 80, 0) : hit.match.end() + 80]
    names_own_file = compile_regex(r"(?i)__file(?:__|name)").search(context)
    if names_own_file and not compile_regex(r"dirname|\.parent").search(context):
        # From the file rather than its folder, the first step only drops the file's name.
        return leaves_repository(f"{hit.path}/", target)
    return leaves_repository(hit.path, target)


def _is_used(site: Site, rule: Rule) -> bool:
    operation = rule.regex("shell_operation" if site.source.is_shell else "operation")
    return any(map(operation.search, site.statements_using()))
