"""The panel's Jinja2 environment.

Every value is escaped. What users wrote may only be put into text or a quoted attribute, and never through `|safe`.
"""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from casan_git.review.panel.pages import choose_tone, count_noun, status_in_words

_HARMLESS_WHITE_SPACE = "\n\t\xa0\u3000"


@cache
def load_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_format_value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["tone"] = choose_tone
    environment.filters["count_noun"] = count_noun
    environment.filters["words"] = status_in_words
    environment.filters["rule"] = _label_rule
    return environment


@pass_context
def _label_rule(context: Context, rule_id: str) -> str:
    """The names depend on the policy, so each page brings its own `label_rule`."""
    return str(context["label_rule"](rule_id))


def _format_value(value: object) -> object:
    """Jinja2 calls this on the value of each `{{ … }}`, before it escapes it."""
    if value is None:
        return ""
    if hasattr(value, "__html__"):
        # The output of a macro, whose own values have been through here.
        return value
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.2f}"
    return _spell_out_invisible(str(value))


def _spell_out_invisible(text: str) -> str:
    """Writes each character that could hide or reorder text as its escape, such as `\\u202e`."""
    if text.isprintable():
        return text
    characters = []
    for character in text:
        if character.isprintable() or character in _HARMLESS_WHITE_SPACE:
            characters.append(character)
        else:
            characters.append(ascii(character)[1:-1])
    return "".join(characters)
