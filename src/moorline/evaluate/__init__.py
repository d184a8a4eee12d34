"""Scoring recall and drift, comparing policies, and the checks to run before a launch."""

from moorline.evaluate.cases import DriftCase, Probe, RecallCase, read_cases
from moorline.evaluate.recall import BASELINES, RecallScore, Trial, score_recall, summarise

__all__ = [
    "BASELINES",
    "DriftCase",
    "Probe",
    "RecallCase",
    "RecallScore",
    "Trial",
    "read_cases",
    "score_recall",
    "summarise",
]
