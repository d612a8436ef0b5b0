# git's completion calls this when it meets `casan`.
_git-casan() { _shtab_casan }
