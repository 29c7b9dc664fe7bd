"""`openends code` as a whole process, beside BERTopic and Turftopic with the same model.

    python benchmarks/command.py --peers PYTHON_WITH_BERTOPIC_AND_TURFTOPIC

To measure as on a processor without VNNI, see `without_vnni.c`.

Each reads the same distinct answers, finds topics with its defaults, and writes them to a file.
The model is already downloaded. A first run starts with no compiled kernel and no prepared model.
Then the programs take three more turns each, of which the median is shown.
"""

import argparse
import csv
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measure
from answers import distinct_answers

from openends.text import hub, load_encoder

MODEL = str(hub.fetch(load_encoder("english").model_name))
READ = "import sys, pandas; answers = pandas.read_csv(sys.argv[1], na_filter=False).answer.tolist()"
PEERS = {
    "BERTopic": f"""{READ}
from bertopic import BERTopic
topics, _ = BERTopic(embedding_model={MODEL!r}).fit_transform(answers)
pandas.DataFrame(topics).to_csv(sys.argv[2])""",
    "SensTopic": f"""{READ}
from turftopic import SensTopic
topics = SensTopic(encoder={MODEL!r}).fit_transform(answers)
pandas.DataFrame(topics).to_csv(sys.argv[2])""",
}


def run(program: str, python: str, export: Path, turn: int) -> measure.Run:
    """Into a new folder, with the caches that the program's earlier turns left."""
    scratch = export.with_name(program)
    scratch.mkdir(exist_ok=True)
    env = {"NUMBA_CACHE_DIR": str(scratch), "OPENENDS_CACHE": str(scratch), "HF_HUB_OFFLINE": "1"}
    if program == "openends":
        start = [sys.executable, "-m", "openends", "code", export, "--out"]
    else:
        start = [python, "-c", PEERS[program], export]
    return measure.command([*start, scratch / str(turn)], env=env)


def rows(programs: list[str], python: str, export: Path) -> Iterator[list[object]]:
    turns = [[run(program, python, export, turn) for program in programs] for turn in range(4)]
    ours = None
    for program, (first, *later) in zip(programs, zip(*turns, strict=True), strict=True):
        usual = sorted(later, key=lambda run: run.seconds)[1]
        ours = ours or usual
        ratios = [f"{usual.seconds / ours.seconds:.1f}×", f"{usual.mib / ours.mib:.2f}×"]
        yield [program, first.time, first.memory, usual.time, usual.memory, *ratios]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--peers", default=sys.executable, help="the peers' Python")
    parser.add_argument("--only", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--answers", type=int, default=3000)
    parser.add_argument("--max-words", type=int, help="leave out longer answers")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "survey.csv")
        with export.open("w", encoding="utf-8", newline="") as file:
            answers = distinct_answers(args.data / "surveys", args.answers, args.max_words)
            csv.writer(file).writerows([("id", "answer"), *enumerate(answers, 1)])
        header = ["Program", "First run", "Memory", "Later run", "Memory"]
        header += ["Its time over ours", "Its memory over ours"]
        measure.table(header, rows(["openends", *args.only], args.peers, export))
