"""What a reviewer should know about a branch, before reading its diff.

Other packages use `build.read_brief` and `build.brief_of`, the types in `result`, and `document`. `areas`, `calls`,
`task` and `reading` each work out one part. `handover` carries the tests' results from the gate's CI job to another.
"""
