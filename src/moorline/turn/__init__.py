"""The pipeline from a request to a stored reply. Start reading at `exchange.py`.

A door is a way in: the library, the REST API, the proxy or the command line. An application calls
a `Session` that it holds. A client, such as a chat program behind the proxy, has none, and sends
messages by which its session has to be found.
"""
