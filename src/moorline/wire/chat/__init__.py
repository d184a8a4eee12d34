"""The codec for OpenAI's Chat Completions, and the servers that imitate it."""
