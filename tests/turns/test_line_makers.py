"""Random edits by an agent and a person go through random rewrites, on real git with real hooks.

`CASAN_ATTRIBUTION_SEEDS=100` plays that many histories. With `pytest -s` it prints how the lines were credited.
"""

import os
import random
import re
from collections import Counter
from itertools import count

from tests.support.agent import Agent, adopt, trace
from tests.support.scratch import Scratch

SEEDS = int(os.environ.get("CASAN_ATTRIBUTION_SEEDS", "1"))
FIRST_SEED = int(os.environ.get("CASAN_ATTRIBUTION_FIRST_SEED", "0"))
ROUNDS = 6
FILES = ("cart.py", "prices.py")
STATEMENT = r"""    v(\d+) = compute\(\s*["']a\d+["'],\s*n\d+,?\s*\)\n"""
FUNCTION = r"(?s)def f\d+\(.*?\n\n"


class History:
    """Every function and statement has a number, by which the test knows who wrote it.

    A line without one, such as a blank line, is by whoever wrote its function or its statement.
    """

    def __init__(self, repo, seed):
        self.repo = repo
        self.random = random.Random(seed)
        self.numbers = count(1)
        self.writers = {}
        self.played = []
        self.agent = Agent(repo)
        self.start_turn()

    def start_turn(self):
        self.agent.prompt("Work on the cart")
        self.turn = trace(self.repo)["id"]

    # Edits

    def number(self, writer):
        number = next(self.numbers)
        self.writers[number] = writer
        return number

    def statement(self, writer):
        number = self.number(writer)
        return f"    v{number} = compute('a{number}', n{number})\n"

    def function(self, writer):
        body = "".join(self.statement(writer) for _ in range(self.random.randint(1, 3)))
        ending = self.random.choice(("", "", "    return None\n"))
        return f"def f{self.number(writer)}():\n{body}{ending}\n"

    def edited(self, text, writer):
        functions = list(re.finditer(FUNCTION, text))
        statements = list(re.finditer(STATEMENT, text))
        kind = self.random.choice(("function", "function", "insert", "replace", "replace", "delete", "format", "move"))
        if kind == "function" or len(functions) < 2 or not statements:
            place = self.random.choice([len(text), *(function.start() for function in functions)])
            return "function", text[:place] + self.function(writer) + text[place:]
        if kind == "format":
            return kind, self.formatted(text)
        if kind == "move":
            function = self.random.choice(functions[:-1])
            return kind, text[: function.start()] + text[function.end() :] + function[0]
        chosen = self.random.choice(statements)
        before = text[: chosen.start()]
        after = text[chosen.end() :]
        if kind == "insert":
            return kind, before + chosen[0] + self.statement(writer) + after
        if kind == "replace":
            return kind, before + self.statement(writer) + after
        return kind, before + after

    def formatted(self, text):
        quote = self.random.choice("'\"")

        def lay_out(statement):
            number = statement[1]
            arguments = (f"{quote}a{number}{quote}", f"n{number}")
            if self.random.random() < 0.3:
                return f"    v{number} = compute(\n        {arguments[0]},\n        {arguments[1]},\n    )\n"
            return f"    v{number} = compute({', '.join(arguments)})\n"

        return re.sub(STATEMENT, lay_out, text)

    def edit(self):
        name = self.random.choice(FILES)
        how = self.random.choice(("person", "person", "tool", "shell"))
        if how != "person" and self.random.random() < 0.15:
            self.start_turn()
        path = self.repo.path / name
        kind, text = self.edited(path.read_text(), "person" if how == "person" else self.turn)
        self.played.append(f"{how} {kind} {name}")
        if how == "person":
            path.write_text(text)
        elif how == "tool":
            self.agent.read(name)
            self.agent.write(name, text)
        else:
            self.agent.use("Bash", lambda: (path.write_text(text) and "", False), command="./generate")

    def edit_some(self):
        for _ in range(self.random.randint(1, 4)):
            self.edit()

    # Commits and rewrites

    def git(self, *arguments, **env):
        return self.repo.run("git", *arguments, env={"GIT_EDITOR": ":", "GIT_SEQUENCE_EDITOR": ":", **env})

    def commit(self, *options):
        options = options or ("-am", f"Work on the cart, part {next(self.numbers)}")
        ran = self.git("commit", "--allow-empty", *options)
        assert ran.code == 0, ran.text

    def finish(self, command, ran):
        """A conflict ends the rewrite."""
        if ran.code:
            self.repo.git(command, "--abort")

    def own_commits(self):
        return self.repo.git("rev-list", "--reverse", "main..").split()

    def plain_commit(self):
        self.commit()

    def agents_commit(self):
        ran = self.agent.shell("git commit --allow-empty -qam 'Work on the cart'")
        assert ran.code == 0, ran.text

    def partial_staging(self):
        self.repo.git("add", self.random.choice(FILES))
        self.edit_some()
        self.commit("-m", "Commit what is staged")
        self.commit()

    def stash(self):
        if "No local changes" not in self.repo.git("stash"):
            self.agent.read("cart.py")
            self.agent.write("cart.py", (self.repo.path / "cart.py").read_text() + self.function(self.turn))
            self.repo.git("checkout", "cart.py")
            self.repo.git("stash", "pop")
        self.commit()

    def amend(self):
        self.commit("--amend", "-am", "Work on the cart, amended")

    def autosquash(self):
        self.commit("-a", "--fixup", self.random.choice(self.own_commits()))
        self.finish("rebase", self.git("rebase", "-i", "--autosquash", "main"))

    def rebase(self):
        self.commit()
        self.move_main()
        self.finish("rebase", self.git("rebase", self.random.choice(("--merge", "--apply")), "main"))

    def cherry_pick(self):
        self.commit()
        commits = self.own_commits()
        self.repo.git("switch", "-qC", "topic", "main")
        self.finish("cherry-pick", self.git("cherry-pick", "--allow-empty", *commits))

    def squash_by_rebase(self):
        self.commit()
        editors = {"GIT_SEQUENCE_EDITOR": "sed -i '2,$s/^pick/squash/'", "GIT_EDITOR": "echo 'Redo the cart' >"}
        self.finish("rebase", self.git("rebase", "-i", "main", **editors))

    def squash_by_reset(self):
        self.repo.git("reset", self.random.choice(("--soft", "--mixed")), "main")
        self.commit()

    def squash_by_merge(self):
        self.commit()
        tip = self.repo.head
        self.repo.git("switch", "-qC", "topic", "main")
        self.repo.git("merge", "--squash", tip)
        self.commit("-m", "Redo the cart")

    def move_main(self):
        """The first lines of a file are far enough from the others for git to merge them."""
        self.repo.git("switch", "-q", "main")
        path = self.repo.path / self.random.choice(FILES)
        path.write_text(f"import m{self.number('person')}\n{path.read_text()}")
        self.commit()
        self.repo.git("switch", "-q", "topic")

    def play(self):
        imports = ["".join(f"import m{self.number('person')}\n" for _ in range(4)) for _ in FILES]
        self.repo.stage(dict(zip(FILES, imports, strict=True)))
        self.commit()
        self.repo.git("switch", "-qc", "topic")
        self.edit_some()
        self.commit()
        steps = (
            *(self.plain_commit, self.agents_commit, self.partial_staging, self.stash, self.amend, self.autosquash),
            *(self.rebase, self.cherry_pick, self.squash_by_rebase, self.squash_by_reset, self.squash_by_merge),
        )
        for step in self.random.sample(steps, ROUNDS):
            if not self.own_commits():
                self.commit()
            self.edit_some()
            self.played.append(step.__name__)
            step()
            yield from self.judge()

    def writers_of(self, texts):
        function = statement = None
        for text in texts:
            number = re.search(r"\d+", text)
            if number:
                statement = self.writers[int(number[0])]
            if text.startswith("def"):
                function = statement
            yield statement if number or text == "    )" else function

    def judge(self):
        """For each line of each file: right, unknown, or a description of what is wrong."""
        for name in FILES:
            texts = self.repo.run("git", "show", f"HEAD:{name}").out.splitlines()
            lines = self.repo.casan("blame", name, "--json").json["lines"]
            for text, writer, line in zip(texts, self.writers_of(texts), lines, strict=True):
                credited = line.get("turn") or line["by"]
                if credited == "unknown":
                    yield "unknown"
                elif credited == writer:
                    yield "right"
                else:
                    yield f"wrong: {name}:{line['line']} {text!r} is by {writer}, not {credited}, after {self.played}"


def test_no_line_is_credited_to_the_wrong_maker(tmp_path):
    results = Counter()
    wrong = {}
    for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
        repo = adopt(Scratch.create(tmp_path / str(seed)), '[rules.A7]\nseverity = "WARN"\n')
        for result in History(repo, seed).play():
            if result not in ("right", "unknown"):
                wrong.setdefault(seed, result)
            results[result.partition(":")[0]] += 1
        print(seed, dict(results), flush=True)
    assert not wrong
    assert results["unknown"] < 0.02 * results.total()
