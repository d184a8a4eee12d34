/** Who descends from whom among a session's messages, each answer in constant time. */

import { type NodeBrief, ROOT } from "../api/types";

/** The messages are in order of arrival. Arrays are by `seq`, and the root comes after the last. */
export function descentOf(messages: NodeBrief[], nodes: Map<string, NodeBrief>, before: number) {
  const root = (messages.at(-1)?.seq ?? 0) + 1;
  const column = () => new Int32Array(root + 1);
  const at = (values: Int32Array, seq: number) => values[seq] ?? 0;

  const parents = column();
  const replies = new Array<NodeBrief[] | undefined>(root + 1);
  for (const node of messages) {
    const parent = nodes.get(node.parent ?? ROOT)?.seq ?? root;
    parents[node.seq] = parent;
    if (!replies[parent]?.push(node)) replies[parent] = [node];
  }

  // At a fork, the reply that led to most is the heir, so that a chat with many edits stays one
  // straight line. Only nodes older than `before` count, so open lanes never swap.
  const [below, olderBelow, heirs] = [column(), column(), column().fill(-1)];
  for (const { seq, title, shift } of messages.toReversed()) {
    const parent = at(parents, seq);
    below[parent] = at(below, parent) + at(below, seq) + 1;
    if (seq >= before) continue;
    olderBelow[parent] = at(olderBelow, parent) + at(olderBelow, seq) + 1;
    // A named branch keeps its own lane.
    if (title || shift) continue;
    const heir = at(heirs, parent);
    if (heir < 0 || at(olderBelow, seq) >= at(olderBelow, heir)) heirs[parent] = seq;
  }

  // Numbered depth first, a message's descendants are the numbers right after its own.
  const [numbers, lastGiven] = [column(), column()];
  for (const { seq } of messages) {
    const parent = at(parents, seq);
    numbers[seq] = lastGiven[seq] = at(lastGiven, parent) + 1;
    lastGiven[parent] = at(numbers, seq) + at(below, seq);
  }

  return {
    parentOf: ({ seq }: NodeBrief) => (at(parents, seq) === root ? -1 : at(parents, seq)),
    isHeir: ({ seq }: NodeBrief) => [-1, seq].includes(at(heirs, at(parents, seq))),
    repliesTo(id: string) {
      const node = nodes.get(id);
      return replies[id === ROOT ? root : node?.kind === "message" ? node.seq : -1] ?? [];
    },
    leadsTo(above: NodeBrief, { seq }: NodeBrief) {
      const distance = at(numbers, seq) - at(numbers, above.seq);
      return distance >= 0 && distance <= at(below, above.seq);
    },
  };
}
