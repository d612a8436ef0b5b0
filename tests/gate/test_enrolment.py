import pytest

from tests.support.team import BY_AGENT, entry, govern, new_key, own_key, sign

ALL, SIGNERS = '[gate]\nrequire_verdict = "all"\n', ".casan/signers.toml"
NEW, OTHER = new_key("newcomer"), new_key("colleague")


def gate(repo):
    return repo.casan("gate", "--json", "--base", "HEAD~")


@pytest.mark.parametrize(
    ("signers", "status"), [("", "WARN"), (entry(OTHER, "approver"), "FAIL")], ids=["", "approver"]
)
def test_a_newcomer_can_sign_their_own_enrolment_which_stays_a_change_of_policy(repo, signers, status):
    govern(repo, ALL, signers)
    repo.commit({SIGNERS: entry(own_key()) + signers + entry(NEW)})
    assert "M1" in gate(repo).fired
    sign(repo, key=NEW)
    assert gate(repo).fired == {"G3": status}


def test_a_person_working_alone_can_replace_their_key(repo):
    govern(repo, ALL)
    assert repo.casan("signers", "rotate").code == 0
    repo.commit()
    sign(repo)
    assert gate(repo).fired == {"G3": "WARN"}


def test_nothing_else_can_come_in_with_an_enrolment(repo):
    base, own = govern(repo, ALL), own_key()
    for files, marks in [
        ({SIGNERS: entry(own) + entry(NEW), "app.py": "x = 1\n"}, ""),
        ({SIGNERS: entry(own) + entry(NEW)}, BY_AGENT),
        ({SIGNERS: entry(own) + entry(NEW, "approver")}, ""),
        ({SIGNERS: entry(own) + entry(NEW) + entry(OTHER)}, ""),
        ({SIGNERS: entry(own, retired="2020-01-01") + entry(NEW)}, ""),
        ({SIGNERS: entry(NEW)}, ""),
    ]:
        repo.git("reset", "-q", "--hard", base)
        repo.commit(files, "Enrol a signer" + marks)
        sign(repo, key=NEW)
        assert gate(repo).fired["M1"] == "FAIL", files
