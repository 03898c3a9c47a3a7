"""One file a format. To add one, subclass `Transcript` and list it here."""

from spacy_disfl.transcripts.formats.text import PlainText
from spacy_disfl.transcripts.transcript import Transcript

FORMATS: dict[str, type[Transcript]] = {cls.format: cls for cls in (PlainText,)}
