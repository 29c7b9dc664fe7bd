"""Tell nouns from adjectives and verbs by their vectors, in any language that the encoder reads."""

from collections.abc import Iterable

import numpy as np
from scipy.special import softmax

from openends.coding.arrays import line_through
from openends.coding.reader import Reader

_NOUNS = """
price quality staff people money information system problem customer doctor teacher children
family government economy policy school hospital office building room equipment software website
food music weather traffic safety health education communication management performance delivery
documentation availability flexibility efficiency privacy integration experience environment
location product products options features tools files documents prices costs hours meetings
employees managers students patients customers questions results benefits issues errors services
images buses roads taxes wages workload schedule speed size noise atmosphere attitude knowledge
advice feedback training parking housing marketing editor browser engine machine ticket payment
appointment library community culture research science industry data language colour design
version method security transport energy crime freedom leadership cleanliness friendliness
support access control layout interface network account device kitchen garden coffee lessons
"""
_ADJECTIVES = """
good bad better best great poor long short high low big small easy difficult simple hard quick
slow fast friendly rude helpful polite clean dirty cheap expensive new old clear confusing safe
reliable useful interesting boring comfortable noisy quiet fresh fair honest professional
flexible available efficient personal public local social financial technical medical digital
online automatic interactive multiple different proper large huge excellent terrible awesome
lovely nice busy crowded broken outdated limited faster easier longer cheaper modern visual
mobile remote national economic environmental delicious knowledgeable affordable convenient
"""
_OTHERS = """
go goes going went gone get gets getting got make makes making made take takes took taken give
gives gave given keep keeps kept let put say says said tell told ask asked think thought know
knew want wants wanted need needs needed like likes liked feel felt seem seems tend become became
come comes came bring brought try tried trying find found see saw seen allow allows allowed use
used uses using provide provided improve improved reduce include arrived helped received learned
explained recommend believe consider choose begin happen happens lose lost stole told works worked
run runs wish hope love loved hate enjoy enjoyed really very quite easily quickly always never
often sometimes usually actually probably especially relatively frequently simply instead maybe
definitely absolutely stuff thing things something whatever lot lots bit way kind sort etc yes
"""
_SEEDS = [kind.split() for kind in (_NOUNS, _ADJECTIVES, _OTHERS)]
SHARPNESS = 7


def word_classes(words: Iterable[str], reader: Reader) -> dict[str, tuple[float, float]]:
    """For each word, the chance that it is a noun and the chance that it is an adjective."""
    asked = sorted(set(words))
    seeds = [word for kind in _SEEDS for word in kind]
    known, vectors = np.split(reader.alone(seeds + asked), [len(seeds)])
    slopes = line_through(known, np.repeat(np.eye(3), list(map(len, _SEEDS)), axis=0))
    chances = softmax(SHARPNESS * (vectors - known.mean(0)) @ slopes, axis=1)
    return {
        word: (noun, adjective) for word, (noun, adjective, _) in zip(asked, chances, strict=True)
    }
