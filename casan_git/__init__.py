"""Git-native governance for AI coding agents."""

# ruff: noqa: F403, F405 (only type checkers see the import)

__version__ = "0.2.0"

__all__ = [
    "BlameResult",
    "Brief",
    "CasanError",
    "Explanation",
    "Finding",
    "GateResult",
    "Proof",
    "Report",
    "Verdict",
    "Verification",
    "audit_change",
    "blame_file",
    "brief_branch",
    "explain_command",
    "gate_range",
    "prove_change",
    "report_range",
    "verify_evidence",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from casan_git.api import *
else:

    def __getattr__(name: str) -> object:
        """The interface is imported on first use, so that hooks do not pay for it."""
        if name not in __all__:
            raise AttributeError(name)
        from casan_git import api

        return getattr(api, name)
