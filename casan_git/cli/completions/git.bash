# git's completion calls this when it meets `casan`.
_git_casan() {
  local COMP_WORDS=("${COMP_WORDS[@]:__git_cmd_idx}") COMP_CWORD=$((COMP_CWORD - __git_cmd_idx))
  compopt +o nospace 2>/dev/null
  _shtab_casan
}
