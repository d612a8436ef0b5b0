import random

import pytest

from casan_git.turns.line_matching import DOUBTFUL, match_lines

FORMATTED = [
    ("x = f('a', b)", 'x = f("a", b);'),
    ("x = f(a, b)", "x = f(\n    a,\n    b,\n)"),
    ("x = a + b", "x = (\n    a\n    + b\n)"),
    ("x = f(\n    a,\n    b,\n)", "x = f(a, b)"),
    ("class A { int f() { return 1; } }", "class A {\n\tint f() {\n\t\treturn 1;\n\t}\n}"),
    ("import b\nimport a", "import a\nimport b"),
    ("from m import b, a", "from m import a, b"),
    ("items.map(x => x.id)", "items.map((x) => x.id);"),
    ("one two three\nfour five", "one two\nthree four five"),
    ("import a\ndef f(): pass", "import a\n\n\ndef f():\n    pass"),
]
EDITED = [
    ("x = a + b", "x = a - b"),
    ("return a + b", "return a"),
    ("f(a, b)", "f(b, a)"),
    ("limit = 10", "limit = 100"),
    ("run(x)", "# run(x)"),
    ("f(x)", "f('x')"),
    ("say('a b')", "say('ab')"),
]


@pytest.mark.parametrize(("old", "new"), FORMATTED)
def test_a_formatter_makes_no_line_with_text_new(old, new):
    lines = new.split("\n")
    assert all(match for line, match in zip(lines, match_lines(old.split("\n"), lines), strict=True) if line)


@pytest.mark.parametrize(("old", "new"), EDITED)
def test_the_smallest_edit_makes_a_line_new(old, new):
    assert match_lines(["start", old, "end"], ["start", new, "end"]) == [(0,), None, (2,)]


@pytest.mark.parametrize(
    ("old", "new"), [("x = a + b * c", "x = (a + b) * c"), ("fr'{x}'", "rf'{x}'"), ("x = 0XAB", "x = 0xab")]
)
def test_other_brackets_or_spellings_may_be_either(old, new):
    assert match_lines([old], [new]) == [DOUBTFUL]


def test_a_blank_line_between_old_lines_may_be_a_formatters():
    assert match_lines(["import a", "a.run()"], ["import a", "", "a.run()"]) == [(0,), DOUBTFUL, (1,)]


def test_a_common_line_elsewhere_is_not_a_move():
    old = ["def a():", "    return None", "def b():", "    return None", "def c():", "    pass"]
    new = ["def a():", "def b():", "    return None", "def c():", "    pass", "def d():", "    return None"]
    assert match_lines(old, new)[-2:] == [None, None]


def test_lines_are_found_after_any_shuffle():
    chance = random.Random(1)
    for _ in range(100):
        old = [f"line {number}" for number in range(chance.randrange(30))]
        new = chance.sample([*old, "new a", "new b"], chance.randrange(len(old) + 3))
        assert match_lines(old, new) == [(old.index(line),) if line in old else None for line in new]
