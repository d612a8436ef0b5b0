"""Help, laid out for the terminal's width."""

import re
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Mapping, Sequence
from shutil import get_terminal_size
from textwrap import fill

_NARROWEST, _WIDEST = 40, 100
_GAP = re.compile("  +")


def overview(groups: Mapping[str, Mapping[str, str]]) -> str:
    indent = max(len(name) for group in groups.values() for name in group)
    parts = ["usage: casan COMMAND [OPTIONS]", "Governance for AI coding agents, kept in git."]
    parts += (f"{title}:\n{_listing(list(group.items()), indent)}" for title, group in groups.items())
    closing = "`casan help COMMAND` explains one. Start with `casan init`, or try `casan audit` in any repository."
    return "\n\n".join([*parts, _filled(closing)])


def help_text(parser: ArgumentParser, examples: str) -> str:
    formatter = RawDescriptionHelpFormatter(f"{parser.prog} [OPTIONS]", max_help_position=26, width=_width())
    formatter.add_usage(None, parser._get_positional_actions(), [])
    formatter.add_text("\n\n".join(map(_paragraph, (parser.description or "").strip().split("\n\n"))))
    sections = {"arguments": parser._get_positional_actions(), "options": parser._get_optional_actions()}
    for title, actions in sections.items():
        formatter.start_section(title)
        formatter.add_arguments(actions)
        formatter.end_section()
    return f"{formatter.format_help()}\nexamples:\n{_examples(examples)}\n"


def _paragraph(text: str) -> str:
    """Prose, or terms that two spaces set apart from their meanings."""
    if not _GAP.search(text):
        return "\n".join(map(_filled, re.split(r"\n(?=Exit code)", text)))
    rows = [_GAP.split(line, 1) for line in re.sub(r"\n +", " ", text).split("\n")]
    return _listing(rows, max(len(term) for term, _ in rows))


def _listing(rows: Sequence[Sequence[str]], indent: int) -> str:
    if indent > _width() // 2:
        return "\n".join(f"  {term}\n{_filled(meaning, ' ' * 6)}" for term, meaning in rows)
    return "\n".join(_filled(meaning, f"  {term:<{indent}}  ") for term, meaning in rows)


def _examples(text: str) -> str:
    """Each can be pasted into a shell, so none is wrapped."""
    rows = [(*_GAP.split(line, 1), "")[:2] for line in text.strip().split("\n")]
    indent = max((len(command) for command, remark in rows if remark), default=0)
    if indent + max(len(remark) for _, remark in rows) + 6 <= _width():
        return "\n".join(f"  {command:<{indent}}  # {remark}" if remark else f"  {command}" for command, remark in rows)
    return "\n".join(f"  # {remark}\n  {command}" if remark else f"  {command}" for command, remark in rows)


def _filled(text: str, first: str = "") -> str:
    return fill(text, _width(), initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False)


def _width() -> int:
    return max(_NARROWEST, min(get_terminal_size((_WIDEST, 0)).columns - 1, _WIDEST))
