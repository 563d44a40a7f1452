"""Finds what is wrong, or probably wrong, with a grammar."""

from pcfgc.checks.report import check, check_file

__all__ = ["check", "check_file"]
