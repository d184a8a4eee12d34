import { useEffect } from "react";
import { create } from "zustand";
import { api } from "../api/client";
import type { Node, NodeBrief } from "../api/types";
import { onSessionChange, sessionId } from "./canvas";
import { coalesced } from "./helpers";
import { useSessions } from "./sessions";

const BATCH = 200;

/** The map needs only previews. Full nodes are fetched in batches, as they are read. */
const useContents = create<Record<string, Node>>(() => ({}));
const wanted = new Set<string>();

onSessionChange(() => useContents.setState({}, true));

const fetchWanted = coalesced(async () => {
  while (wanted.size && sessionId()) {
    const [session, ids] = [sessionId(), [...wanted].slice(0, BATCH)];
    for (const id of ids) wanted.delete(id);
    const { items } = await api.readNodes(session, ids);
    if (session !== sessionId()) continue;
    useContents.setState(Object.fromEntries(items.map((node) => [node.id, node])));
  }
});

export function loadContent(id: string) {
  wanted.add(id);
  return fetchWanted();
}

/** The whole node: at first nothing, and for a moment after an edit the version before. */
export function useContent({ id, version }: NodeBrief): Node | undefined {
  const node = useContents((contents) => contents[id]);
  const offline = useSessions((state) => state.offline);
  useEffect(() => {
    if (!offline && useContents.getState()[id]?.version !== version) loadContent(id);
  }, [id, version, offline]);
  return node;
}
