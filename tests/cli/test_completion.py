from tests.support.scratch import Scratch

ASK = """. ./script; offer() { COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); $1; echo "${COMPREPLY[@]}"; }
offer _shtab_casan casan ver
offer _shtab_casan casan audit --st
offer _shtab_casan casan init --mode ''
offer _shtab_casan casan lab run --ap
offer _shtab_casan casan audit --patch sc
offer _shtab_casan casan help wa
__git_cmd_idx=3 offer _git_casan git -C . casan lab pol
"""


def test_bash_completes_commands_flags_choices_and_files(tmp_path):
    folder = Scratch(tmp_path)
    folder.write({"script": folder.casan("completion", "bash").out})
    assert folder.run("bash", "-c", ASK).text.splitlines() == [
        "verify-harness verify version",
        "--staged --strict",
        "enforce observe",
        "--approved",
        "script",
        "waive",
        "policy",
    ]
