import httpx2
import pytest

from tests.server.proxy.calls import post
from tests.upstream import Reply


@pytest.mark.parametrize("processes", [1, 2])
def test_a_loop_through_a_reverse_proxy_ends_when_the_request_returns(start, upstream, processes):
    servers = [start(api_key="local-test-token", window=8000) for _ in range(processes)]

    def reverse_proxy(request):
        headers = {name: request.headers[name] for name in ("authorization", "via")}
        headers["via"] += ", 1.1 gateway.internal"
        url = servers[len(upstream.requests) % processes].url + request.path
        response = httpx2.post(url, json=request.body, headers=headers, trust_env=False)
        return Reply(status=response.status_code, body=response.json())

    upstream.default = reverse_proxy
    response = post(servers[0], "Hi")
    assert response.status_code == 508 and "Moorline itself" in response.json()["error"]["message"]
    assert len(upstream.requests) == processes
    assert "internal" not in upstream.requests[-1].headers["via"]


def test_a_loop_is_not_taken_for_a_wrong_key(server, upstream):
    post(server, "Hi")
    returning = {name: upstream.requests[0].headers[name] for name in ("authorization", "via")}
    response = server.http.get("/v1/models", headers=returning)
    assert (response.status_code, response.headers["x-should-retry"]) == (508, "false")


def test_one_moorline_may_be_anothers_upstream(start, upstream, tmp_path):
    inner = start()
    outer = start(db=tmp_path / "outer.db", upstream=f"{inner.url}/v1", api_key=inner.token)
    assert post(outer, "Hi").is_success and len(upstream.requests) == 1
