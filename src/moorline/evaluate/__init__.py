"""Scoring recall, documents and drift, comparing policies, and the checks before a launch."""

from moorline.evaluate.cases import DocumentCase, DriftCase, Probe, RecallCase, read_cases
from moorline.evaluate.checks import CHECKS, Bench, Check
from moorline.evaluate.comparison import Comparison, compare
from moorline.evaluate.documents import DocumentScore, score_documents
from moorline.evaluate.drift import DriftScore, Verdict, calibrate, drift_score, score_drift
from moorline.evaluate.recall import BASELINES, RecallScore, Trial, score_recall, summarise

__all__ = [
    "BASELINES",
    "CHECKS",
    "Bench",
    "Check",
    "Comparison",
    "DocumentCase",
    "DocumentScore",
    "DriftCase",
    "DriftScore",
    "Probe",
    "RecallCase",
    "RecallScore",
    "Trial",
    "Verdict",
    "calibrate",
    "compare",
    "drift_score",
    "read_cases",
    "score_documents",
    "score_drift",
    "score_recall",
    "summarise",
]
