"""Find the shell code that a command runs from a project's files. Nothing is executed to find out.

`finder` picks the reader for a command: `shell_files`, `package_scripts`, `makefiles`, `justfiles`, `taskfiles`,
`mise_tasks`, `rakefiles` or `git_aliases`. Each yields a `Script` for what would run, or raises `UnreadError`.
`inspector` reads those scripts as commands, and objects to what stays unread unless it is `established`. `excuses`
drops needless objections.

For the rest of the guard: `finder`, `inspector` and `excuses`.
"""
