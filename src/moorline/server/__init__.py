"""The proxy, the REST API and the canvas."""
