"""A release's provenance: who made it, and what trusted records say was proved, approved and waived.

Other packages use `build.read_report`, the types in `result`, `document` and `agent_trace`.
"""
