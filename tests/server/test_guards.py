"""Keys, other sites, limits, headers and metrics."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from levt_jax.server import limits
from tests.server.serving import KEY, Client, until

BODY = {"text": "Hi", "target_lang": "de"}


def test_every_route_needs_the_key_but_health_and_libretranslates_languages(api):
    with Client(api.url, KEY[:-1]) as stranger:
        statuses = {
            (method, path): stranger.request(method, re.sub(r"\{\w+}", "x", path)).status_code
            for path, methods in stranger.get("/openapi.json").json()["paths"].items()
            for method in methods
        }
    assert [route for route, status in statuses.items() if status != 403] == [
        ("get", "/health"),
        ("get", "/languages"),
    ]


@pytest.mark.parametrize(("key", "status"), [(KEY, 200), ("ü", 403), ("", 403)])
def test_each_place_for_the_key(api, key, status):
    requests = [
        {"data": BODY, "headers": {"Authorization": f"Bearer {key}".strip().encode()}},
        {"data": BODY, "params": {"auth_key": key}},
        {"data": {**BODY, "auth_key": key}},
        {"json": {**BODY, "api_key": key}},
    ]
    with Client(api.url) as client:
        assert [client.post("/v2/translate", **one).status_code for one in requests] == [status] * 4


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Authorization": "DeepL-Auth-Key anything"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_a_keyless_server_serves_no_other_site(keyless, headers, status):
    assert keyless.post("/v2/translate", data=BODY, headers=headers).status_code == status
    assert keyless.get("/v3/glossaries", headers=headers).status_code == status


def test_a_server_with_a_key_answers_under_any_name(api):
    assert api.post("/v2/translate", data=BODY, headers={"Host": "mt.example"}).is_success


def test_too_large_a_request_is_refused(api):
    assert api.translated("a" * 130_000) == "A" * 130_000
    assert api.translate("a" * limits.MAX_TEXT_BYTES).status_code == 413
    assert api.post("/v2/translate", content=iter([b"a" * 70_000] * 2)).status_code == 413
    assert api.translate(*["a"] * (limits.MAX_TEXTS + 1)).status_code == 413
    assert api.upload("a.txt", b"a" * 20_000_001).status_code == 413


def test_a_full_queue_refuses_and_large_requests_cannot_fill_it(api, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUESTS", 3)
    monkeypatch.setattr(limits, "MAX_LARGE_REQUESTS", 1)
    texts = ["I wait " + "a" * limits.LARGE_BYTES, "I wait too", "I wait as well"]
    with ThreadPoolExecutor() as pool:
        answers = [pool.submit(api.translated, texts[0])]
        until(lambda: len(api.model.calls) == 1)
        assert api.translate(texts[0]).status_code == 429
        answers += [pool.submit(api.translated, text) for text in texts[1:]]
        until(lambda: len(api.model.calls) == 3)
        refused = api.translate("Hi")
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert api.get("/health").is_success
        assert "levt_requests_in_flight 3.0" in api.get("/metrics").text
        api.model.gate.set()
        assert [answer.result() for answer in answers] == [text.upper() for text in texts]
    assert api.translated("Hi") == "HI"


def test_metrics_are_labelled_by_route_and_not_by_url(api):
    api.get("/v2/glossaries/private-id")
    api.get("/private-path")
    api.translate("I doubt it")
    metrics = api.get("/metrics").text
    assert 'levt_requests_total{route="/v2/glossaries/{glossary_id}",status="404"}' in metrics
    assert 'levt_lines_total{outcome="flagged"}' in metrics
    assert "private" not in metrics


def test_the_page_loads_only_its_own_files(api):
    with Client(api.url) as browser:
        page = browser.get("/")
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        files = {name: browser.get(f"/{name}") for name in re.findall(r'(?:src|href)="([^#"]+)"', page.text)}
        for module in re.findall(r'from "\./(.+)"', files["page/main.js"].text):
            files[module] = browser.get(f"/page/{module}")
            assert files[module].headers["Content-Type"].startswith("text/javascript")
        assert all(response.is_success for response in files.values())
        assert browser.get("/page/..%2Fapp.py").status_code == 404
