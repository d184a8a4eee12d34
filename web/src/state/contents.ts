import { useEffect } from "react";
import { create } from "zustand";
import { api } from "../api/client";
import type { Node, NodeBrief } from "../api/types";
import { sessionId, useCanvas } from "./canvas";
import { coalesced } from "./helpers";

const BATCH = 200;

/** The map needs only previews. Full nodes are fetched in batches, as they are read. */
const useContents = create<Record<string, Node>>(() => ({}));
const wanted = new Set<string>();

useCanvas.subscribe((canvas, before) => {
  if (canvas.session?.id !== before.session?.id) useContents.setState({}, true);
});

const fetchWanted = coalesced(async () => {
  while (wanted.size && sessionId()) {
    const ids = [...wanted].slice(0, BATCH);
    for (const id of ids) wanted.delete(id);
    const { items } = await api.readNodes(sessionId(), ids);
    useContents.setState(Object.fromEntries(items.map((node) => [node.id, node])));
  }
});

/** The whole node: at first nothing, and for a moment after an edit the version before. */
export function useContent({ id, version, deleted }: NodeBrief): Node | undefined {
  const node = useContents((contents) => contents[id]);
  useEffect(() => {
    const held = useContents.getState()[id];
    if (held && held.version === version && Boolean(held.deleted) === Boolean(deleted)) return;
    wanted.add(id);
    fetchWanted();
  }, [id, version, deleted]);
  return node;
}
