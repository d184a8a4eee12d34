def test_health_follows_the_store(server):
    assert server.http.get("/health").json() == {"status": "ok"}
    server.engine.close()
    response = server.http.get("/health")
    assert response.status_code == 503
    assert "test.db" not in response.text
