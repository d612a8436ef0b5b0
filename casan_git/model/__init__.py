"""The nouns and errors that every package shares. Nothing here runs git or reads a policy.

- What is audited: `change` and `hunks`. What an audit gives: `finding` and `verdict`.
- What an agent does: `calls`, `decisions`, `trace` and `events`. What a snapshot lacks: `omissions`.
- Which clones the user has set up: `accepted_clones`.
- Basics: `errors`, `files`, `paths`, `locations`, `times`, `digests`, `prompts` and `birth_time`.

All are meant for other packages, except `windows`, which only `files` uses.
"""
