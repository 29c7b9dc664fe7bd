"""Make a model, and bring it in line with a codebook and with examples."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from openends.coding.arrays import Floats
from openends.coding.codebook import Code, Codebook
from openends.coding.discovery.drafting import discover
from openends.coding.examples import WEIGHTS, Example, Lessons, codebook_from
from openends.coding.model import Model
from openends.coding.reading.block import Block
from openends.coding.reading.corpus import Corpus
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Space
from openends.coding.scaling import scaled
from openends.coding.scoring import wording
from openends.coding.scoring.learning import learn
from openends.coding.scoring.meaning import Meaning
from openends.coding.scoring.names import fit_names
from openends.coding.scoring.tone import Tone
from openends.coding.settings import MOST_CODES, Settings

FOLDS = 5
GLANCE = 20_000  # Answers that settle the language and the common words.
STATES = ("dont_know", "nothing")  # The non-answers that a code can stand for.

Coded = Mapping[int, Example]


def fit(settings: Settings, corpus: Corpus, book: Codebook | None, examples: Coded) -> Model:
    if book is None and any(example.codes for example in examples.values()):
        book = codebook_from(examples.values())
    model = _named(settings, corpus, book)
    if not book and (model.names is None or model.names.kind == "mixed"):
        model = _drafted(model, settings, corpus)
    model = extended(model, model.codebook, settings, corpus)
    if model.meaning:
        left = model.unnamed(corpus)
        model = scaled(replace(model, meaning=_limited(model.meaning, settings, left)), corpus)
    return _taught(model, examples, corpus)


def revised(
    model: Model, book: Codebook, settings: Settings, corpus: Corpus, examples: Coded
) -> Model:
    """Forget all examples, follow the codebook as it stands, and learn from these examples."""
    model = replace(model, meaning=model.meaning and wording.untaught(model.meaning), states={})
    model = extended(model, book, settings, corpus)
    if model.meaning:
        sample = model.meaning.sample(model.unnamed(corpus))
        meaning = wording.with_present_wordings(model.meaning.opened(), model.named, sample)
        model = replace(model, meaning=meaning.closed())
    return _taught(model, examples, corpus)


def extended(model: Model, book: Codebook, settings: Settings, corpus: Corpus) -> Model:
    """With the new codes of this codebook. The others keep all that is known of them."""
    states = {}
    for state in STATES:
        taught = set(model.states.get(state, ())) - set(model.codebook.with_role(state))
        states[state] = sorted(taught) or book.with_role(state)
    model = Model(book, model.names and model.names.revised(book), model.meaning, states)
    unnamed = [code for code in book if code.number not in model.named]
    if model.names and not model.meaning and all(code.role != "theme" for code in unnamed):
        return model
    if model.meaning is None and len(unnamed) > MOST_CODES:
        raise ValueError(f"The codebook has {len(book)} codes. Give 1 to {MOST_CODES}.")
    left = model.unnamed(corpus)
    meaning = (model.meaning or _blank(settings, left, book)).opened()
    meaning = wording.with_new_codes(meaning, book, model.named, meaning.sample(left))
    return replace(model, meaning=meaning.closed())


def held_out(
    model: Model, settings: Settings, corpus: Corpus, examples: Coded
) -> tuple[Floats, Floats]:
    """The model's `odds`. Those of each example are from a model that was not taught its text."""
    margin, chance = model.odds(corpus)
    voices = corpus.speakers[corpus.rows]
    taught = np.unique(voices[list(examples)])
    for fold in range(min(FOLDS, len(taught))):
        held = np.isin(voices, taught[fold::FOLDS])
        others = {row: example for row, example in examples.items() if not held[row]}
        blind = revised(model, model.codebook, settings, corpus, others)
        margin[held], chance[held] = blind.odds(Corpus(corpus.texts[i] for i in corpus.rows[held]))
    return margin, chance


def _named(settings: Settings, corpus: Corpus, book: Codebook | None) -> Model:
    """With the names, if the answers are names. Whoever tunes the clustering wants themes."""
    tuned = any(s is not None for s in (settings.overlap, settings.outliers, settings.engine))
    names, book = fit_names(
        corpus.texts,
        corpus.times.tolist(),
        kind="themes" if tuned and settings.kind == "auto" else settings.kind,
        codebook=book,
        n_codes=settings.n_codes,
        question=settings.question,
    )
    return Model(book, names)


def _blank(settings: Settings, corpus: Corpus, book: Codebook) -> Meaning:
    """Load an encoder, and take the measure of the survey."""
    glance = corpus.texts[: min(corpus.voices, GLANCE)]
    reader = Reader.of(glance, book.labels, settings.encoder, settings.cache)
    block = corpus.sample(reader)
    space, tone = Space.of(block), Tone.of(reader, settings.question).among(block)
    return Meaning(Codebook(), reader, settings.question, space, tone)


def _drafted(model: Model, settings: Settings, corpus: Corpus) -> Model:
    """With the themes of what the names leave, after those names."""
    book, left = model.codebook, model.unnamed(corpus)
    meaning = _blank(settings, left, book)
    count = settings.n_codes and settings.n_codes - len(book)
    if left.size:
        meaning, sample = replace(meaning, codebook=book), meaning.sample(left)
        themes, book = discover(meaning, sample, count, settings.engine, settings.random_state)
        meaning = (meaning.then(themes) if themes.numbers else meaning).knowing(book)
    return replace(model, codebook=book, meaning=meaning)


def _limited(meaning: Meaning, settings: Settings, corpus: Corpus) -> Meaning:
    """With the cut-offs that give the overlap and the outliers that were asked for."""
    limits = settings.overlap, settings.outliers
    limited = meaning.steps and getattr(meaning.steps[0], "limited", None)
    if not (limited and corpus.size) or limits == (None, None):
        return meaning
    return replace(meaning, steps=(limited(meaning.sample(corpus), *limits), *meaning.steps[1:]))


def _taught(model: Model, examples: Coded, corpus: Corpus) -> Model:
    book = model.codebook
    examples = examples if len(book) else {}
    lessons = Lessons.of(examples, corpus, book)
    if model.names:
        model = model.with_spellings_of(lessons, corpus)
    if examples:
        model = _with_states(model, lessons, corpus)
    if (meaning := model.meaning) is None:
        return model
    left = model.unnamed(corpus)
    meaning = _with_codes(meaning, Lessons.of(examples, left, book), left, model.named)
    return replace(model, meaning=_with_tones(meaning, examples, left))


def _with_states(model: Model, lessons: Lessons, corpus: Corpus) -> Model:
    """A kind of non-answer takes the codes that most of its examples have."""
    states, silent = dict(model.states), lessons.take(lessons.answers >= corpus.size)
    kinds = np.array(corpus.states, str)[silent.answers - corpus.size]
    for state in STATES:
        shown = silent.truth[kinds == state]
        shared = shown.sum(0) > (len(shown) + 1) / 2
        states[state] = np.compress(shared, model.codebook.numbers).tolist() or states[state]
    return replace(model, states=states)


def _with_codes(
    meaning: Meaning, lessons: Lessons, corpus: Corpus, named: frozenset[int]
) -> Meaning:
    book = meaning.codebook
    numbers = [number for number in book.numbers if number not in named]
    lessons = lessons.take(lessons.answers < corpus.size, np.isin(book.numbers, numbers))
    if not lessons.truth.size:
        return meaning
    block, sample = corpus.block(meaning.reader, lessons.answers), meaning.sample(corpus)
    if not lessons.by_people.all():
        block, lessons = _with_phrases(
            block, lessons, list(map(book.find, numbers)), meaning.reader
        )
    before, around = (meaning.evidence(b).united(numbers, book) for b in (block, sample.block))
    learner, reliability = learn(block, lessons, before, sample, around)
    return replace(meaning.then(learner).closed(), reliability=reliability)


def _with_phrases(
    block: Block, lessons: Lessons, codes: list[Code], reader: Reader
) -> tuple[Block, Lessons]:
    """The example phrases that a language model wrote for each code are lessons too."""
    phrases = [phrase for code in codes for phrase in code.examples if phrase.strip()]
    truth = np.array([[phrase in code.examples for code in codes] for phrase in phrases], float)
    if not phrases:
        return block, lessons
    n, texts = len(phrases), [*block.texts, *phrases]
    more = np.full(n, -1), truth, np.full_like(truth, WEIGHTS["model"]), np.zeros(n, bool)
    joined = Lessons._make(map(np.concatenate, zip(lessons, more, strict=True)))
    return reader.read(texts, np.ones(len(texts), int)), joined


def _with_tones(meaning: Meaning, examples: Coded, corpus: Corpus) -> Meaning:
    """Each corrected tone is that of the clause that speaks most for its code."""
    book = meaning.codebook
    given = [
        (corpus.rows[row], book.numbers.index(book.find(name).number), tone)
        for row, example in sorted(examples.items(), key=lambda pair: pair[1].source != "person")
        for name, tone in example.tones.items()
        if corpus.rows[row] < corpus.size
    ]
    if not given:
        return replace(meaning, tone=meaning.tone.taught(np.empty(0, np.float32), []))
    answers, columns, tones = zip(*given, strict=True)
    block = corpus.block(meaning.reader, answers)
    clauses = meaning.evidence(block).clause[np.arange(len(block)), columns]
    clauses = np.maximum(clauses, block.bounds[:-1])
    return replace(meaning, tone=meaning.tone.taught(block.vectors[clauses], tones))
