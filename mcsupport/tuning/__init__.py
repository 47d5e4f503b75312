"""Chooses temperatures: the default schedule and ladder, and the ladder of Hyman's report."""

from mcsupport.tuning.report import ReportLadder, report_ladder

__all__ = ["ReportLadder", "report_ladder"]
