"""The rules behind `redaction.find_sensitive`, one module for each way a value gives itself away.

They run on every stored string, so a cheap scan guards each, and all take linear time: a pattern
that is tried from many places reads only a bounded stretch. A change to what they find needs a
higher `redaction.RULES_VERSION`.
"""
