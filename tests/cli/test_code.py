import csv
import socket
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from openends.cli import main
from openends.text import SentenceEncoder

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = {"coded.csv", "codebook.csv", "report.html", "study.db"}
THINGS = ["price", "staff", "delivery", "website", "parking"]
VARIED = [
    f"The {thing} is {how}"
    for how in ["bad", "poor", "awful", "dire", "sad", "grim"]
    for thing in THINGS
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def code(answers, *options, ids=None):
    table = pd.DataFrame({"id": ids or range(len(answers)), "why": answers})
    table.to_csv("in.csv", index=False)
    result = run("code", "in.csv", "--column", "why", "--encoder", "tfidf", *options)
    assert result.exit_code == 0, result.output
    return result.output, read("in-coded/coded.csv")


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_the_four_files_agree_with_the_export_and_each_other():
    result = run("code", EXAMPLES / "survey.csv", "--weight", "weight", "--encoder", "tfidf")
    out, export = Path("survey-coded"), read(EXAMPLES / "survey.csv")
    assert {path.name for path in out.iterdir()} == FILES
    assert all((out / name).read_bytes()[:3] == b"\xef\xbb\xbf" for name in FILES if "csv" in name)
    coded, codebook = read(out / "coded.csv"), read(out / "codebook.csv")
    assert list(coded) == ["id", "question", "answer", "status", "codes", "labels"]
    assert list(codebook)[:7] == [
        "question",
        "number",
        "label",
        "net",
        "description",
        "count",
        "percent",
    ]
    assert coded["id"].tolist() == export["ID"].repeat(2).tolist()
    assert ((coded["status"] == "coded") == (coded["codes"] != "")).all()
    weights = export["Weight"].astype(float).to_numpy()
    for question, lines in coded.groupby("question"):
        assert question in result.output
        assert lines["answer"].str.lstrip("'").tolist() == export[question].tolist()
        for line in codebook[codebook["question"] == question].to_dict("records"):
            has = [line["number"] in codes.split(";") for codes in lines["codes"]]
            assert has == [line["label"] in labels.split(";") for labels in lines["labels"]]
            share = weights[has].sum() / weights[lines["status"] != "blank"].sum()
            assert (line["count"], line["percent"]) == (str(sum(has)), f"{100 * share:.1f}")
            assert line["label"][:40] in result.output


@pytest.mark.parametrize(
    "answers",
    [
        [],
        ["", " "],
        ["Too expensive"],
        VARIED[:5],
        VARIED,
        ["The same thing"] * 50,
        ["no idea", "nothing", "", "asdfgh"],
        [*VARIED, "The price is bad and so on. " * 3600],
        [*VARIED, "x" * 100_000],
    ],
    ids=lambda answers: f"{len(answers)}-{sum(map(len, answers))}",
)
def test_few_and_odd_answers_give_a_result(answers):
    _, coded = code(answers)
    assert coded["answer"].tolist() == answers
    assert coded.groupby("answer")["codes"].nunique().le(1).all()
    assert {path.name for path in Path("in-coded").iterdir()} == FILES


def test_text_stays_text():
    hostile = "\x1b]0;title\x07\x1b[2J [red]price[/red]"
    answers = ["NA", "None", "007", "=1+1", 'two\nlines, "quoted"', *[hostile] * 9, *VARIED]
    output, coded = code(answers, ids=["007", "NA", *range(len(answers) - 2)])
    assert coded["id"][:2].tolist() == ["007", "NA"]
    assert coded["answer"].tolist() == [*answers[:3], "'=1+1", *answers[4:]]
    listing = run("answers", "in-coded").output
    assert "[red]price[/red]" in listing
    assert not {"\x1b", "\x07"} & set(output + listing)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv"),
        (["binary.csv"], "binary.csv"),
        (["empty.csv"], "empty"),
        (["."], "folder"),
        (["in.csv", "--column", "wyh"], "Did you mean 'why'?"),
        (["in.csv", "--id", "nobody"], "no column 'nobody'"),
        (["in.csv", "--weight", "why"], "row 1"),
        (["in.csv", "--codebook", "missing.txt"], "missing.txt"),
        (["in.csv", "--coded", "in.csv"], "No answer is coded"),
        (["in.csv", "--encoding", "klingon"], "klingon"),
        (["in.csv", "--out", "in.csv"], "is a file"),
        (["in.csv", "--out", "in.csv/below"], "could not be made"),
        (["in.csv", "--out", "."], "left alone"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(arguments, message):
    pd.DataFrame({"id": range(30), "why": VARIED}).to_csv("in.csv", index=False)
    Path("binary.csv").write_bytes(bytes(range(256)) * 40)
    Path("empty.csv").touch()
    result = run("code", *arguments, "--encoder", "tfidf")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output
    assert len(list(Path().iterdir())) == 3


def test_no_network_on_first_use(tmp_path, monkeypatch):
    with Path("in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([answer] for answer in ["why", *VARIED])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "HOME"):
            monkeypatch.setenv(name, str(tmp_path / "cache"))
        command = [sys.executable, "-m", "openends", "code", "in.csv"]
        result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert "tfidf" in result.stderr
    assert not Path("in-coded/study.db").exists()


def test_an_interrupted_run_resumes_and_nothing_is_encoded_twice(monkeypatch):
    pd.DataFrame({"why": VARIED, "how": [f"{text} today" for text in VARIED]}).to_csv("in.csv")
    seen, encode = [], SentenceEncoder.token_vectors

    def watched(self, texts):
        answers = [text for text in texts if text.removesuffix(" today").capitalize() in VARIED]
        if interrupt and any(text.endswith("today") for text in answers):
            raise KeyboardInterrupt
        seen.extend(answers if len(answers) >= len(VARIED) else [])
        return encode(self, texts)

    monkeypatch.setattr(SentenceEncoder, "token_vectors", watched)
    arguments = "code", "in.csv", "--column", "why", "--column", "how"
    interrupt = True
    assert run(*arguments).exit_code == 1
    assert [path.name for path in Path("in-coded").iterdir()] == [".vectors"]
    interrupt = False
    for count in (5, 3):
        assert run(*arguments, "--codes", count).exit_code == 0
        assert len(read("in-coded/codebook.csv")) == 2 * count
    assert len(seen) == len(set(seen)) == 2 * len(VARIED)


@pytest.mark.parametrize("engine", ["kmeans", "nmf", "cocluster"])
def test_engines_and_limits(engine):
    answers = [*VARIED, *(f"{a}. {b}" for a, b in pairwise(VARIED))]
    _, coded = code(answers, "--engine", engine, "--codes", 4, "--overlap", 0, "--outliers", 0)
    assert (coded["status"] == "coded").all()
    assert not coded["codes"].str.contains(";").any()


def test_one_codebook_for_all_questions():
    pd.DataFrame({"why": VARIED, "how": VARIED[::-1]}).to_csv("in.csv", index=False)
    run(
        "code",
        "in.csv",
        "--column",
        "why",
        "--column",
        "how",
        "--encoder",
        "tfidf",
        "--one-codebook",
    )
    assert (read("in-coded/coded.csv").groupby("answer")["codes"].nunique() == 1).all()


def test_a_real_export_needs_no_option(data):
    result = run("code", data / "exports" / "r_community_2019_es.csv", "--encoder", "tfidf")
    coded = read("r_community_2019_es-coded/coded.csv")
    assert result.exit_code == 0
    assert set(coded["question"].value_counts()) == {338}


def test_coding_a_text_file_loads_only_what_it_needs():
    pasted = "As a valued customer I find that the overall price of the service is rather too high"
    pd.DataFrame({"why": [*VARIED, pasted, f"{pasted} now"]}).to_csv("in.csv", index=False)
    script = (
        "import sys; from openends.cli import main;"
        "main(['code', 'in.csv'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    heavy = {"sklearn", "scipy.stats", "duckdb", "pyreadstat", "xlsxwriter", "python_calamine"}
    assert "openends.report" in loaded and not heavy & loaded


def test_the_help_lists_every_command():
    listed = {line.split()[0] for line in run("--help").output.splitlines() if line[:2] == "  "}
    assert set(main.commands) <= listed


def test_it_says_what_it_left_out_and_counted_once():
    table = pd.DataFrame({"id": range(30), "Name": "Ann", "Site": ["N", "S"] * 15, "why": VARIED})
    Path("in.csv").write_text("Ann,Bo\n" + pd.concat([table, table[:5]]).to_csv(index=False))
    output = run("code", "in.csv", "--encoder", "tfidf", "--header", 2).output
    assert "30 of 30 answered" in output
    assert "Counted once: 5 rows" in output
    assert "Not coded, as personal details: 'Name'" in output
    assert "35 of 35" in run("code", "in.csv", "--encoder", "tfidf", "--all-rows").output


def test_it_says_when_it_coded_names():
    shops = ["Aldi", "Lidl, Aldi", "Tesco", "tesco, Spar", "Spar", "Aldi, Tesco", "Lidl"] * 8
    assert "Coded as a list of names" in code(shops)[0]
    assert "Coded as" not in code(shops, "--kind", "why=themes")[0]
    assert run("code", "in.csv", "--kind", "poems").exit_code == 2


def test_a_language_model_can_be_asked_at_once():
    output, _ = code(VARIED * 2, "--assist", "Chat", "--budget", 20)
    assert "save its reply" in output
    assert list(Path("in-coded").glob("assist/*/*.txt"))
    assert run("code", "in.csv", "--budget", 20).exit_code == 2
