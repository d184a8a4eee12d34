"""The prompt that a stored reply really had."""

from dataclasses import replace
from functools import cache

from moorline.assemble.context import Context
from moorline.assemble.receipt import context_from
from moorline.errors import NotFoundError
from moorline.graph.node import Node
from moorline.graph.visibility import view_from
from moorline.runtime import Runtime
from moorline.store import receipts
from moorline.store.records import Records
from moorline.store.replica import Replica


def past_prompt(runtime: Runtime, replica: Replica, reply_id: str) -> Context:
    analyse = runtime.services.analyse
    with replica.read(), runtime.store.reading(replica.info.id) as records:
        reply = replica.graph[reply_id]
        if not (receipt := receipts.load(records, reply.seq)):
            raise NotFoundError("this node has no recorded prompt: it was not answered here")
        gone = Node(kind="doc", message={}, at=reply.at, deleted=True)

        @cache
        def fetch(session: str, seq: int, version: int) -> Node:
            holder: Records = replace(records, session=session) if session else records
            node = (holder.node(seq) if session else replica.graph.nodes[seq]) or gone
            if node.deleted or node.version == version:
                return node
            return analyse(holder.as_of(node, version))

        context = context_from(receipt, fetch, view_from(replica.path(reply.parent)), analyse.count)
        if reply.metadata.get("masked"):
            masked = runtime.store.vault.mask(context.messages, known=replica.known)
            return replace(context, messages=masked)
    return context
