import pytest

from tests.support.scratch import Scratch, token


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("audit --stagd", "casan: audit: unrecognized arguments: --stagd\n       Did you mean `--staged`?"),
        ("lab run x --aproved", "Did you mean `--approved`?"),
        ("audit main..HEAD", "Did you mean `--diff main..HEAD`?"),
        ("rules shw A2", "Did you mean `show`?"),
        ("adit", "Did you mean `casan audit`?"),
        ("log -n x", "'x' is not a whole number from 1"),
        ("log --since yesterday", "'yesterday' is not a date like"),
        ("--strict audit", "The command comes first"),
        ("waive 3fa9c1d2 --reason …", "in your own words"),
        ("waive 3fa9c1d2 --reason WHY", "in your own words"),
    ],
)
def test_a_slip_is_answered_with_what_was_meant(tmp_path, line, said):
    ran = Scratch(tmp_path).casan(*line.split())
    assert (ran.code, ran.out) == (64, "") and said in ran.err


def test_a_repository_with_no_commit_is_told_so(tmp_path):
    assert "has no commit yet" in Scratch.create(tmp_path).casan("show").err


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_leaves_the_exit_code_as_it_is(repo, closed):
    repo.commit({"app.py": token()})
    ran = repo.run("sh", "-c", f"casan version {closed} && casan audit {closed}")
    assert (ran.code, ran.err) == (2, "")


@pytest.mark.parametrize(
    ("link", "target", "command"),
    [
        (".casan/ontology/objects.yml", "objects.yml", ["ontology", "view"]),
        (".casan/ontology", "", ["ontology", "view"]),
        (".casan/regression/case.yml", "objects.yml", ["regression"]),
        (".casan/regression", "", ["regression", "--save", "case"]),
        (".casan/lab", "", ["lab", "validate"]),
    ],
)
def test_a_checkouts_link_leads_no_read_or_write_elsewhere(repo, home, link, target, command):
    (outside := home / "private").mkdir()
    (outside / "objects.yml").write_text("confidential words")
    (repo.path / link).parent.mkdir(parents=True)
    (repo.path / link).symlink_to(outside / target)
    ran = repo.casan(*command)
    assert (ran.code, "symbolic link" in ran.text, "confidential" in ran.text) == (2, True, False)
    assert [path.name for path in outside.iterdir()] == ["objects.yml"]


def test_a_repository_may_have_a_line_break_in_its_path(repo, tmp_path):
    odd = repo.clone(tmp_path / "two\nlines")
    odd.commit({"src/keys.py": token()})
    assert odd.audit(cwd="src").places("A2") == [("src/keys.py", 1)]


@pytest.mark.parametrize(
    ("line", "said"), [("audit --json > /dev/full", "No space"), ("explain - < /dev/zero", "longer than")]
)
def test_a_full_output_or_an_endless_input_is_a_plain_refusal(repo, line, said):
    ran = repo.run("sh", "-c", f"casan {line}")
    assert (ran.code, said in ran.text, "Traceback" in ran.err) == (2, True, False)


@pytest.mark.parametrize(("name", "meant"), [("guard.yaml", "guard.yml"), ("Config.toml", "config.toml")])
def test_a_policy_file_under_a_misspelt_name_is_refused_and_can_be_renamed(repo, name, meant):
    repo.commit({f".casan/{name}": "# Ours\n"})
    ran = repo.casan("audit")
    assert (ran.code, f"Rename it {meant}." in ran.text) == (2, True)
    repo.commit({f".casan/{name}": None, f".casan/{meant}": "# Ours\n"})
    assert repo.audit().json["verdict"] == "PASS"
