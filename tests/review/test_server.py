"""The guard and the routes, over real HTTP but without a browser."""

import io
import json
import re
import socket
import zipfile
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from openends.review import uploads
from openends.review.app import create_app
from openends.review.results import DOWNLOADS
from openends.review.server import AppServer
from openends.review.workspace import Workspace


def ask(url, path="", form=None, **headers):
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    if form is not None:
        kind = "application/x-www-form-urlencoded"
        own = {"Origin": f"http://{address.netloc}", "Content-Type": kind}
        headers = {name: value for name, value in (own | headers).items() if value}
    body = None if form is None else urlencode(form)
    connection.request("GET" if form is None else "POST", address.path + path, body, headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def ids(response):
    return [int(id) for id in re.findall(rb'data-id="(\d+)"', response.body)]


RENAME = "change/edit?question=1", {"code": 1, "label": "Cost", "was": '{"label": "Price"}'}


def test_it_listens_on_loopback_under_a_strict_policy(start_url):
    url = start_url
    assert urlsplit(url).hostname == "127.0.0.1"
    response = ask(url)
    assert response.status == 200
    policy = response.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert response.getheader("Set-Cookie") is None
    assert ask(url.rstrip("/")).getheader("Location") == urlsplit(url).path


@pytest.mark.parametrize("token", ["", "wrong/", "%C3%A9/"])
@pytest.mark.parametrize("path", ["", "study/0/state", "static/study.js", "job/0"])
def test_nothing_is_served_without_the_token(url, token, path):
    assert ask(f"http://{urlsplit(url).netloc}/{token}", path).status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": ""},
    ],
)
def test_another_site_changes_nothing(url, study, headers):
    assert ask(url, *RENAME, **headers).status == 403
    assert study.codebook("1").find(1).label == "Price"
    assert ask(url, *RENAME).status == 200
    assert study.codebook("1").find(1).label == "Cost"


def test_another_site_reads_nothing(url):
    assert ask(url, "state", Host=f"example.test:{urlsplit(url).port}").status == 403
    assert ask(url, "state", Origin="http://example.test").status == 403


def test_a_refusal_is_one_line_of_text(url):
    response = ask(url, RENAME[0], RENAME[1] | {"label": "staff"})
    assert response.status == 400
    assert "Two codes are called" in json.loads(response.body)["text"]


def test_later_pages_miss_nothing_when_decisions_shorten_the_list(url, study):
    everything, address = study.select("1"), "question=1&confirmed=no"
    view = ask(url, f"view?{address}")
    first, within = ids(view), re.search(rb'data-ids="(.*?)"', view.body)[1]
    study.confirm("1", first[:10])
    while more := ids(ask(url, f"more?{address}", {"within": within, "skip": str(first)[1:-1]})):
        first += more
    assert sorted(first) == everything


def test_an_old_address_follows_a_merge(url, study):
    study.merge("1", "Price", "Delivery")
    assert ids(ask(url, "view?question=1&code=3")) == ids(ask(url, "view?question=1&code=1"))


@pytest.mark.parametrize("kind", DOWNLOADS)
def test_every_export_is_a_download(url, kind):
    response = ask(url, f"download/{kind}", {})
    name = response.headers.get_filename()
    assert response.status == 200
    if kind == "spss":
        assert name == "shop-spss.zip"
        assert zipfile.ZipFile(io.BytesIO(response.body)).namelist() == ["codes.sav", "codes.sps"]
    else:
        assert (name, len(response.body) > 200) == (f"shop-{DOWNLOADS[kind].file}", True)


def test_a_download_can_leave_the_text_out(url):
    assert b"too high" in ask(url, "download/binary", {}).body
    assert b"too high" not in ask(url, "download/binary", {"no-text": "on"}).body


def test_uploads_have_a_limit_and_stay_in_their_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "LIMIT", 1000)
    (scratch := tmp_path / "scratch").mkdir()
    client = create_app(Workspace(tmp_path, scratch)).test_client()
    refused = client.post("/upload", data={"export": (io.BytesIO(b"x" * 2000), "big.csv")})
    assert (refused.status_code, refused.json["text"]) == (413, uploads.TOO_LARGE)
    kept = client.post("/upload", data={"export": (io.BytesIO(b"why"), "../../up.csv")})
    assert list(tmp_path.rglob("*.csv")) == [scratch / kept.json["upload"] / "up.csv"]


def test_a_taken_port_is_named(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(ValueError, match="cannot be used"),
    ):
        AppServer(Workspace(tmp_path, tmp_path), taken.getsockname()[1])
