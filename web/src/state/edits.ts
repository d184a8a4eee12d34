/** Every change that the user can make to the graph, each as a step that can be undone. */

import { api } from "../api/client";
import type { Edge, NewNode, Node, NodeBrief, Placement, Removed } from "../api/types";
import { t } from "../i18n";
import { select, sessionId, treeOf, useCanvas, withNodes } from "./canvas";
import { perform, reversed, type Step, together, undo, useHistory } from "./history";
import { dismiss, notify } from "./notices";

const briefs = (ids: Iterable<string>) =>
  [...ids].flatMap((id) => useCanvas.getState().nodes.get(id) ?? []);

function removal(session: string, id: string): Step {
  let removed: Removed;
  return {
    apply: async () => {
      removed = await api.deleteNode(session, id);
    },
    // If someone else deleted it first, what came back is only a tombstone.
    revert: async () => removed.node.deleted || api.restoreNode(session, removed),
  };
}

/** Returns the new node's id. Redo restores that same node, so later steps still find it. */
export async function addNode(node: NewNode): Promise<string> {
  const session = sessionId();
  let id = "";
  let made: Step | undefined;
  await perform({
    apply: async () => {
      if (made) return made.apply();
      ({ id } = await api.addNode(session, node));
      made = reversed(removal(session, id));
    },
    revert: async () => made?.revert(),
  });
  return id;
}

export async function deleteNodes(ids: Iterable<string>) {
  const steps = briefs(ids).map(({ id }) => removal(sessionId(), id));
  if (!steps.length) return;
  select([]);
  const step = together(steps);
  await perform(step);
  if (useHistory.getState().done.at(-1) !== step) return;
  const notice = {
    text: t("Deleted {n} node|Deleted {n} nodes", { n: steps.length }),
    action: { label: t("Undo"), run: undo },
  };
  notify(notice);
  // After any other step, its button would undo that one.
  const stopWatching = useHistory.subscribe(() => {
    dismiss(notice);
    stopWatching();
  });
}

type Text = Partial<Pick<Node, "content" | "title" | "tags">>;

/** Each way, it writes only over the text it expects, never over someone else's edit. */
function revision(session: string, node: Node, patch: Text): Step {
  const fields = Object.keys(patch) as (keyof Text)[];
  // The server leaves out an empty title or list of tags, and putting one back takes saying so.
  const textOf = (from: Text): Text =>
    Object.fromEntries(fields.map((key) => [key, from[key] ?? (key === "tags" ? [] : "")]));
  let held = node;
  const write = async (text: Text) => {
    const now = await api.node(session, node.id);
    const untouched = JSON.stringify(textOf(now)) === JSON.stringify(textOf(held));
    const { version } = untouched ? now : held;
    held = await api.updateNode(session, node.id, { ...text, version });
  };
  return { apply: () => write(patch), revert: () => write(textOf(node)) };
}

export const editNode = (node: Node, patch: Text) => perform(revision(sessionId(), node, patch));

export async function editNodes(ids: Iterable<string>, patch: (node: Node) => Text) {
  const session = sessionId();
  const nodes = await Promise.all([...ids].map((id) => api.node(session, id)));
  await perform(together(nodes.map((node) => revision(session, node, patch(node)))));
}

function showAtOnce(items: Placement[]) {
  const changed = items.flatMap((item) => briefs([item.id]).map((node) => ({ ...node, ...item })));
  useCanvas.setState(({ nodes }) => ({ nodes: withNodes(nodes, changed as NodeBrief[]) }));
}

function arrangement(items: Placement[], previous: (node: NodeBrief) => Placement): Step {
  const session = sessionId();
  const before = briefs(items.map((item) => item.id)).map(previous);
  showAtOnce(items);
  return {
    apply: () =>
      api.arrange(session, items).catch((error) => {
        showAtOnce(before);
        throw error;
      }),
    revert: () => api.arrange(session, before),
  };
}

/** Sets the state, or clears it if all the nodes have it already. */
export function toggleState(ids: Iterable<string>, state: "pinned" | "muted") {
  const nodes = briefs(ids);
  if (!nodes.length) return;
  const next = nodes.every((node) => node.state === state) ? "normal" : state;
  const items = nodes.map(({ id }): Placement => ({ id, state: next }));
  return perform(arrangement(items, ({ id, state }) => ({ id, state: state ?? "normal" })));
}

const movement = (items: Placement[]) =>
  arrangement(items, ({ id, position }) => ({ id, position: position ?? null }));

function linking(edge: Edge, session = sessionId()): Step {
  return { apply: () => api.link(session, edge), revert: () => api.unlink(session, edge) };
}

export const link = (edge: Edge) => perform(linking(edge));
export const unlink = (edge: Edge) => perform(reversed(linking(edge)));

/** Moves nodes. Material with an `anchor` joins that message's lane and leaves its former one. */
export function moveNodes(moves: { id: string; position: [number, number]; anchor?: string }[]) {
  const canvas = useCanvas.getState();
  const { laneOf } = treeOf(canvas);
  const steps = [movement(moves.map(({ id, position }) => ({ id, position })))];
  for (const { id, anchor } of moves) {
    if (!anchor || laneOf.get(anchor) === laneOf.get(id)) continue;
    const former = canvas.edges.filter(
      ({ source, target, relation }) =>
        source === id && relation === "related" && canvas.nodes.get(target)?.kind === "message",
    );
    steps.push(
      ...former.map((edge) => reversed(linking(edge))),
      linking({ source: id, target: anchor, relation: "related" }),
    );
  }
  return perform(together(steps));
}

/** Returns every dragged node to its lane. */
export function tidy() {
  const placed = [...useCanvas.getState().nodes.values()].filter((node) => node.position);
  return perform(movement(placed.map(({ id }) => ({ id, position: null }))));
}

export function renameTopic(id: string, label: string) {
  const session = sessionId();
  const before = useCanvas.getState().nodes.get(id)?.title ?? "";
  return perform({
    apply: () => api.renameTopic(session, id, label),
    revert: () => api.renameTopic(session, id, before),
  });
}
