complete -c git-casan -w casan
complete -c git -f -n '__fish_git_using_command casan' -a '(__fish_git_complete_custom_command casan)'
