/** Sorts a session's nodes into lanes: one for each topic on each branch. */

import type { Edge, NodeBrief } from "../api/types";

export const ROOT = "root";
export const MATERIAL_LANE = "material";

export interface Lane {
  /** The id of its first message. */
  id: string;
  topic: string;
  messages: NodeBrief[];
  /** The lane that this one forked from. A topic's first lane has none. */
  trunk?: Lane;
  forks: Lane[];
}

export interface Tree {
  nodes: Map<string, NodeBrief>;
  /** The lanes that open a topic, oldest first. */
  topics: Lane[];
  /** For a message its own lane, and for material that of the first message it is linked to. */
  laneOf: Map<string, Lane>;
  children: Map<string, NodeBrief[]>;
  /** Each piece of material, with the messages it is linked to. */
  material: Map<NodeBrief, string[]>;
  linked: Set<string>;
}

/**
 * At a fork, the reply that led to most carries on in the lane, so that a chat with many edits
 * stays one straight line. Only nodes older than `before` count, so open lanes never swap.
 */
function heirsIn(nodes: Map<string, NodeBrief>, before: number): Map<string, NodeBrief> {
  const sizes = new Map<string, number>();
  const heirs = new Map<string, NodeBrief>();
  const sizeOf = (id = ROOT) => sizes.get(id) ?? 0;
  for (const node of [...nodes.values()].reverse()) {
    if (!node.parent || node.seq >= before) continue;
    sizes.set(node.parent, sizeOf(node.parent) + sizeOf(node.id) + 1);
    // A named branch keeps its own lane.
    if (node.title || node.shift) continue;
    if (sizeOf(node.id) >= sizeOf(heirs.get(node.parent)?.id)) heirs.set(node.parent, node);
  }
  return heirs;
}

export function buildTree(nodes: Map<string, NodeBrief>, edges: Edge[], before: number): Tree {
  const tree: Tree = {
    nodes,
    topics: [],
    laneOf: new Map(),
    children: new Map(),
    material: new Map(),
    linked: new Set(edges.flatMap((edge) => [edge.source, edge.target])),
  };
  const heirs = heirsIn(nodes, before);
  const lanesByTopic = new Map<string, Lane[]>();
  for (const node of nodes.values()) {
    if (node.kind !== "message") {
      if (!node.deleted) tree.material.set(node, []);
      continue;
    }
    const above = tree.laneOf.get(node.parent ?? ROOT);
    const topic = node.shift?.topic ?? above?.topic ?? node.id;
    const isHeir = (heirs.get(node.parent ?? ROOT) ?? node) === node;
    const own = above && isHeir ? [above] : [];
    let lane = laneToContinue(tree, node, topic === above?.topic ? own : lanesByTopic.get(topic));
    if (!lane) {
      lane = { id: node.id, topic, messages: [], forks: [] };
      lane.trunk = topic === above?.topic ? above : lanesByTopic.get(topic)?.[0];
      (lane.trunk?.forks ?? tree.topics).push(lane);
      append(lanesByTopic, topic, lane);
    }
    lane.messages.push(node);
    tree.laneOf.set(node.id, lane);
    append(tree.children, node.parent ?? ROOT, node);
  }
  for (const { source, target } of edges) {
    anchor(tree, source, target);
    anchor(tree, target, source);
  }
  return tree;
}

/** A lane never mixes branches: it takes only a descendant of its last message. */
function laneToContinue({ nodes }: Tree, node: NodeBrief, lanes: Lane[] = []) {
  return lanes.find(({ messages }) => {
    const last = messages.at(-1) as NodeBrief;
    let above = nodes.get(node.parent ?? ROOT);
    while (above && above.seq > last.seq) above = nodes.get(above.parent ?? ROOT);
    return above === last;
  });
}

function anchor(tree: Tree, materialId: string, messageId: string) {
  const anchors = tree.material.get(tree.nodes.get(materialId) as NodeBrief);
  if (!anchors || tree.nodes.get(messageId)?.kind !== "message") return;
  if (anchors.push(messageId) === 1)
    tree.laneOf.set(materialId, tree.laneOf.get(messageId) as Lane);
}

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** A lane and all that fork from it, each followed by its own forks. */
export const withForks = (lane: Lane): Lane[] => [lane, ...lane.forks.flatMap(withForks)];

export function withTrunks(lane?: Lane): Lane[] {
  const lanes: Lane[] = [];
  for (let next = lane; next; next = next.trunk) lanes.push(next);
  return lanes.reverse();
}

/** The newest message at or below `id`. */
export function latestUnder({ children }: Tree, id: string): string {
  const below = [...(children.get(id) ?? [])];
  let latest: NodeBrief | undefined;
  for (const node of below) {
    if (!latest || node.seq > latest.seq) latest = node;
    below.push(...(children.get(node.id) ?? []));
  }
  return latest?.id ?? id;
}

/** A question stands with its answer, and a tool call with what came of it. */
export function endOfTurn({ children, nodes }: Tree, id: string): string {
  for (let end = id; ; ) {
    const replies = children.get(end)?.filter(({ role, deleted }) => role !== "user" && !deleted);
    const next = replies?.at(-1);
    if (!next || nodes.get(end)?.role === "system") return end;
    end = next.id;
  }
}

/** What the map and the outline call a lane. */
export function laneLabel(lane: Lane, labels: Record<string, string>): string {
  const first = lane.messages.find((node) => !node.deleted);
  return (lane.trunk ? lane.messages[0]?.title : labels[lane.topic]) || first?.preview || "";
}
