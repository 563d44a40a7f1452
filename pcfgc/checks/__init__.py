"""Finds what is wrong, or probably wrong, with a grammar."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcfgc.checks.report import check as check
    from pcfgc.checks.report import check_file as check_file


def __getattr__(name: str) -> Any:
    # On first use, because loading imports this package and `check_file` imports loading.
    if name not in ("check", "check_file"):
        raise AttributeError(f"module 'pcfgc.checks' has no attribute {name!r}")
    from pcfgc.checks import report

    return getattr(report, name)
