"""Made-up answers to questions that ask for names, with the names that each one means."""

import random
import unicodedata
from itertools import accumulate
from typing import NamedTuple

KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm йцукенгшщзхъ фывапролджэ ячсмитьбю"


class Question(NamedTuple):
    wording: str
    names: str
    conjunction: str
    frames: str


QUESTIONS = {
    "countries": Question(
        "Countries visited",
        "Australia|Ireland|Austria|Iceland|Niger|Nigeria|Slovakia|Slovenia|Guinea|Papua New Guinea|"
        "Trinidad and Tobago|Sudan|South Sudan|Gambia|Zambia|Iran|Iraq|St. Lucia|Côte d'Ivoire",
        " and ",
        "went to {}|{} last summer|Probably {}|{} (I guess)",
    ),
    "streaming": Question(
        "What do you subscribe to?",
        "Netflix|Amazon Prime|Spotify|Disney+|YouTube|Apple TV|Apple Music|YouTube Music|Now|Sky|"
        "Sky Go|Amazon Music|The Times|BBC iPlayer|Channel 4|Channel 5|AT&T|O2",
        " & ",
        "just {}|{} at the moment|We have {}|{}, nothing else",
    ),
    "cars": Question(
        "Welche Automarken kennen Sie?",
        "Volkswagen|BMW|Mercedes-Benz|Audi|Opel|Škoda|Citroën|Seat|Fiat|Kia|Alfa Romeo|Land Rover|"
        "Rover|Mini|Hyundai|Honda|Dacia|Lancia|Lada",
        " und ",
        "vor allem {}|{} usw.|Ich kenne {}|{}, sonst keine",
    ),
    "shops": Question(
        "Enseignes fréquentées",
        "Carrefour|E.Leclerc|Intermarché|Super U|Auchan|La Poste|Monoprix|Franprix|H&M|C&A|"
        "Nature & Découvertes|L'Occitane|But|Leroy Merlin|Le Bon Marché",
        " et ",
        "surtout {}|je vais chez {}|{}...|{}, c'est tout",
    ),
    "banks": Question(
        "Какие банки вы знаете?",
        "Сбербанк|ВТБ|Альфа-Банк|Тинькофф|Газпромбанк|Почта Банк|Открытие|Райффайзен|Росбанк|"
        "Совкомбанк|Русский Стандарт",
        " и ",
        "только {}|{} наверное|Я знаю {}",
    ),
    "phones": Question(
        "您知道哪些手机品牌？",
        "华为|苹果|小米|三星|荣耀|红米|OPPO|vivo|一加|魅族|诺基亚|摩托罗拉",
        "和",
        "{}等|我知道{}|{}吧",
    ),
}


def slipped(name, rng):
    """With a letter dropped, doubled, swapped or missed for its neighbour on the keyboard."""
    at = rng.randrange(1, len(name))
    letter, key = name[at], KEYBOARD.find(name[at])
    if not letter.isalpha() or not letter.islower():
        return name
    beside = KEYBOARD[key + 1 : key + 2].strip() if key >= 0 else ""
    swapped = name[: at - 1] + letter + name[at - 1] + name[at + 1 :]
    changed = (name[:at] + new + name[at + 1 :] for new in ("", letter * 2, beside or letter))
    return rng.choice([swapped, *changed])


def bare(text):
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def survey(question, size=600, seed=0, separators=None, cases=None, slips=0.08):
    """The answers, and each one's names in order. Well-known names tend to come first."""
    rng, names = random.Random(seed), question.names.split("|")
    ranks = {name: rank for rank, name in enumerate(names)}
    weights = list(accumulate(1 / (rank + 2) for rank in ranks.values()))
    unspaced = question.conjunction == "和"
    usual = (
        ["，", "、", " ", ""] if unspaced else [", ", ", ", ", ", " ", " - ", " / ", "\r\n", ";"]
    )
    frames = ["{}"] * 20 + question.frames.split("|")
    answers, meant = [], []
    for _ in range(size):
        said = list(
            dict.fromkeys(rng.choices(names, cum_weights=weights, k=rng.choice([1, 1, 2, 3, 4, 6])))
        )
        said.sort(key=lambda name: ranks[name] + rng.gauss(0, 4))
        items = [slipped(n, rng) if len(n) > 5 and rng.random() < slips else n for n in said]
        if len(items) > 1 and not separators and rng.random() < 0.2:
            items[-2:] = [question.conjunction.join(items[-2:])]
        text = rng.choice(separators or usual).join(items)
        case = rng.choice(cases or [str, str, str, str.lower, str.capitalize, str.upper, bare])
        answers.append(case(rng.choice(frames).format(text)))
        meant.append(said)
    return answers, meant
