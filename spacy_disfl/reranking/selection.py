"""Which newly labelled sentences a student learns from."""

from collections.abc import Sequence

import numpy as np

BAND = 100  # sentences of about one length that are ranked against each other


def percentiles(confidence: Sequence[float], lengths: Sequence[int]) -> np.ndarray:
    """Each sentence's place, between 0 and 1, among the sentences of about its length.

    Any model is surest of short sentences, and would otherwise teach nothing else.
    """
    values = np.asarray(confidence)
    places = np.zeros(len(values))
    by_length = np.argsort(lengths, kind="stable")
    for band in np.array_split(by_length, max(len(values) // BAND, 1)):
        ranked = band[np.argsort(values[band], kind="stable")]
        places[ranked] = (np.arange(len(band)) + 0.5) / max(len(band), 1)
    return places


def max_t_min_s(
    teacher: Sequence[float],
    student: Sequence[float],
    lengths: Sequence[int],
    teacher_share: float,
    student_share: float,
) -> list[int]:
    """The sentences in both the teacher's top share and the student's bottom one, by confidence."""
    is_sure = percentiles(teacher, lengths) > 1 - teacher_share
    is_unsure = percentiles(student, lengths) < student_share
    return np.flatnonzero(is_sure & is_unsure).tolist()
