"""Text: encoders, languages, words and non-answers. Clauses are in `openends.text.clauses`."""

from openends.text.encoders import Encoder, OwnEncoder, load_encoder
from openends.text.language import choose_encoder, function_words_of, languages_of
from openends.text.non_answers import non_answer
from openends.text.tfidf import TfidfEncoder
from openends.text.transformer import SentenceEncoder
from openends.text.vocabulary import function_words, plain, words

__all__ = [
    "Encoder",
    "OwnEncoder",
    "SentenceEncoder",
    "TfidfEncoder",
    "choose_encoder",
    "function_words",
    "function_words_of",
    "languages_of",
    "load_encoder",
    "non_answer",
    "plain",
    "words",
]
