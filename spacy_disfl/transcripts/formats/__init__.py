"""One file a format. To add one, subclass `Transcript` and list it here."""

from spacy_disfl.transcripts.formats.assemblyai import AssemblyAI
from spacy_disfl.transcripts.formats.aws import AwsTranscribe
from spacy_disfl.transcripts.formats.chat import Chat
from spacy_disfl.transcripts.formats.ctm import Ctm
from spacy_disfl.transcripts.formats.deepgram import Deepgram
from spacy_disfl.transcripts.formats.recognisers import RecogniserJson
from spacy_disfl.transcripts.formats.rows import Csv, JsonLines, Lines, Tsv
from spacy_disfl.transcripts.formats.subtitles import SubRip, WebVtt
from spacy_disfl.transcripts.formats.text import PlainText
from spacy_disfl.transcripts.formats.textgrid import TextGrid
from spacy_disfl.transcripts.formats.whisper import Whisper
from spacy_disfl.transcripts.transcript import Transcript

# Where two share an extension or a signature, the first is chosen.
FORMATS: dict[str, type[Transcript]] = {
    cls.format: cls
    for cls in (
        *(PlainText, Lines, SubRip, WebVtt, Ctm, TextGrid, Chat, JsonLines, Csv, Tsv),
        *(RecogniserJson, Whisper, Deepgram, AssemblyAI, AwsTranscribe),
    )
}
