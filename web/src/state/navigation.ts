/** Ways of getting to a node, from the map and from everything that points at one. */

import { ROOT, type Span, type TraceItem } from "../api/types";
import { bringIntoView } from "../map/camera";
import { unfoldTo } from "../map/folds";
import { endOfTurn, latestUnder } from "../map/lanes";
import { select, sessionId, setFocus, show, treeOf, useCanvas } from "./canvas";
import { attach, focusComposer, useDraft } from "./draft";

/** Ends the thread at this message's turn. From material, a new thread starts with it linked. */
function askFrom(id: string) {
  const canvas = useCanvas.getState();
  const isMessage = canvas.nodes.get(id)?.kind === "message";
  setFocus(isMessage ? endOfTurn(treeOf(canvas), id) : ROOT);
  if (!isMessage) attach([id]);
  if (canvas.view.tab === "reader") show({ tab: "thread" });
}

export function writeFrom(id: string) {
  askFrom(id);
  focusComposer();
}

/**
 * Selects a node and shows it in the panel. While a prompt is being written or inspected,
 * it only selects: moving the focus would change the very prompt that the user is asking about.
 */
export function choose(id: string) {
  const { nodes, view } = useCanvas.getState();
  select([id]);
  if (view.tab === "prompt" || useDraft.getState().text) return;
  if (nodes.get(id)?.kind === "message") askFrom(id);
  else read(id);
}

/** Opens a node in the panel, with the passages in `spans` marked. */
export function read(node: string, session = sessionId(), spans?: Span[]) {
  show({ tab: "reader", session, node, spans });
}

/** Goes to the very words that a prompt took from a node. */
export function openSource({ node, session, spans }: TraceItem) {
  if (!node) return;
  reveal(node);
  read(node, session ?? undefined, spans ?? undefined);
}

/** Shows a node on the map, unfolding whatever hides it. */
export function reveal(id: string) {
  const canvas = useCanvas.getState();
  if (!canvas.nodes.has(id)) return;
  useCanvas.setState({ folding: unfoldTo(canvas, id) });
  select(canvas.nodes.get(id)?.deleted ? [] : [id]);
  bringIntoView(id);
}

export function goTo(id: string) {
  reveal(id);
  choose(id);
}

/** Follows the branch through `id` to its newest message. */
export function followBranch(id: string) {
  setFocus(latestUnder(treeOf(useCanvas.getState()), id));
}

/** Shows a node without selecting it. */
export function comeBackTo(id: string) {
  reveal(id);
  select([]);
}

export function goToLatest() {
  followBranch(ROOT);
  comeBackTo(useCanvas.getState().focus);
}
