"""The forms that change a codebook, and previews of what they would do."""

from __future__ import annotations

from flask import Blueprint, request

from openends.review.context import by_net, page, question, study

routes = Blueprint("dialogs", __name__)

PREVIEWED = 12


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


@routes.get("/dialog/<any(add, edit, join, merge, split, net):name>")
def dialog(name: str) -> str:
    codebook, query = study().codebook(question()), request.args
    return page(
        f"dialogs/{name}.html",
        codebook=codebook,
        nets=[net for net in by_net(codebook) if net],
        counts=study().counts(question()),
        code=None if name in ("add", "net") else codebook.find(int(query["code"])),
    )


@routes.get("/preview/add")
def preview_add() -> str:
    query = request.args
    label, examples = query["label"].strip(), lines(query["examples"])
    preview = None
    if label:
        preview = study().preview_code(question(), label, examples=examples, limit=PREVIEWED)
    return page("dialogs/add-preview.html", preview=preview)


@routes.get("/preview/split")
def preview_split() -> str:
    query = request.args
    parts = study().preview_split(question(), int(query["code"]), int(query["parts"]))
    return page("dialogs/split-preview.html", parts=parts)
