"""The one way in which a command changes a label, score or case file."""

from gate.project.records.store.cases import put_cases
from gate.project.records.store.labels import put_labels
from gate.project.records.store.scores import put_scores
from gate.project.records.store.writer import Writer, writing

__all__ = ["Writer", "put_cases", "put_labels", "put_scores", "writing"]
