/** Sorts a session's nodes into lanes: one for each topic on each branch. */

import type { Edge, NodeBrief } from "../api/types";
import { descentOf } from "./descent";

export interface Lane {
  /** The id of its first message. */
  id: string;
  topic: string;
  messages: NodeBrief[];
  /** The lane that this one forked from. A topic's first lane has none. */
  trunk?: Lane;
  forks: Lane[];
}

/** Values by node id, held in an array by `seq`, which is far quicker to refill than a Map. */
export class ByNode<Value> {
  readonly bySeq: (Value | undefined)[];

  constructor(private readonly nodes: Map<string, NodeBrief>) {
    this.bySeq = new Array(nodes.size);
  }

  get = (id: string) => this.bySeq[this.nodes.get(id)?.seq ?? -1];
}

export interface Tree {
  nodes: Map<string, NodeBrief>;
  /** The lanes that open a topic, oldest first. */
  topics: Lane[];
  /** For a message its own lane, and for material that of the first message it is linked to. */
  laneOf: ByNode<Lane>;
  repliesTo: (id: string) => NodeBrief[];
  /** Whether the first message is on the path to the second. */
  leadsTo: (above: NodeBrief, below: NodeBrief) => boolean;
  /** Each piece of material, with the messages it is linked to. */
  material: Map<NodeBrief, string[]>;
  linked: Set<string>;
}

export function buildTree(nodes: Map<string, NodeBrief>, edges: Edge[], before: number): Tree {
  const all = [...nodes.values()];
  const messages = all.filter((node) => node.kind === "message");
  const { parentOf, repliesTo, leadsTo, isHeir } = descentOf(messages, nodes, before);
  const material = all.filter((node) => node.kind !== "message" && !node.deleted);
  const tree: Tree = {
    nodes,
    topics: [],
    laneOf: new ByNode(nodes),
    repliesTo,
    leadsTo,
    material: new Map(material.map((node) => [node, []])),
    linked: new Set(edges.flatMap((edge) => [edge.source, edge.target])),
  };
  const lanesByTopic = new Map<string, Lane[]>();
  for (const node of messages) {
    const above = tree.laneOf.bySeq[parentOf(node)];
    const topic = node.shift?.topic ?? above?.topic ?? node.id;
    const own = above && isHeir(node) ? [above] : [];
    // A lane never mixes branches: it takes only a descendant of its last message.
    let lane = (topic === above?.topic ? own : lanesByTopic.get(topic))?.find(({ messages }) =>
      leadsTo(messages.at(-1) as NodeBrief, node),
    );
    if (!lane) {
      lane = { id: node.id, topic, messages: [], forks: [] };
      lane.trunk = topic === above?.topic ? above : lanesByTopic.get(topic)?.[0];
      (lane.trunk?.forks ?? tree.topics).push(lane);
      append(lanesByTopic, topic, lane);
    }
    lane.messages.push(node);
    tree.laneOf.bySeq[node.seq] = lane;
  }
  for (const { source, target } of edges) {
    anchor(tree, source, target);
    anchor(tree, target, source);
  }
  return tree;
}

function anchor({ nodes, material, laneOf }: Tree, materialId: string, messageId: string) {
  const node = nodes.get(materialId);
  const anchors = node && material.get(node);
  if (!anchors || nodes.get(messageId)?.kind !== "message") return;
  if (anchors.push(messageId) === 1) laneOf.bySeq[node.seq] = laneOf.get(messageId);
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
export function latestUnder({ nodes, leadsTo, repliesTo }: Tree, id: string): string {
  if (!repliesTo(id).length) return id;
  const top = nodes.get(id);
  const isBelow = (node: NodeBrief) => node.kind === "message" && (!top || leadsTo(top, node));
  return [...nodes.values()].findLast(isBelow)?.id ?? id;
}

/** A question stands with its answer, and a tool call with what came of it. */
export function endOfTurn({ repliesTo, nodes }: Tree, id: string): string {
  for (let end = id; ; ) {
    const next = repliesTo(end).findLast(({ role, deleted }) => role !== "user" && !deleted);
    if (!next || nodes.get(end)?.role === "system") return end;
    end = next.id;
  }
}

/** What the map and the outline call a lane. */
export function laneLabel(lane: Lane, labels: Record<string, string>): string {
  const first = lane.messages.find((node) => !node.deleted);
  return (lane.trunk ? lane.messages[0]?.title : labels[lane.topic]) || first?.preview || "";
}
