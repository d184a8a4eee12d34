/** Feeds React Flow only the cards near the screen, and takes its drags and selections back. */

import type { Node as FlowNode, OnNodesChange } from "@xyflow/react";
import { useMemo, useRef } from "react";
import { create } from "zustand";
import type { NodeBrief } from "../api/types";
import { layoutOf, select, useCanvas } from "../state/canvas";
import { moveNodes } from "../state/edits";
import { useCamera } from "./camera";
import { centre, contains, type Rect } from "./geometry";
import { type Card, cardsIn, type Frame, type Layout } from "./layout";

export type CardNode = FlowNode<{ node: NodeBrief }, "card">;

/** Cards in the middle of a drag. Their positions are saved when it ends. */
export const useDragged = create<{ cards: Map<string, Card> }>(() => ({ cards: new Map() }));

export function useCards(): CardNode[] {
  const layout = useCanvas(layoutOf);
  const selected = useCanvas((canvas) => canvas.selected);
  const drawn = useCamera((camera) => (camera.detail === "far" ? null : camera.drawn));
  const dragged = useDragged((state) => state.cards);
  const shown = useMemo(() => {
    const chosen = [...selected].flatMap((id) => layout.cards.get(id) ?? []);
    const cards = new Set([...(drawn ? cardsIn(layout, drawn) : []), ...chosen]);
    return [...cards].sort((a, b) => a.node.seq - b.node.seq);
  }, [layout, drawn, selected]);
  const previous = useRef(new Map<string, CardNode>());
  return useMemo(() => {
    const nodes = shown.map((card) => {
      const { id } = card.node;
      return flowNode(dragged.get(id) ?? card, selected.has(id), previous.current.get(id));
    });
    previous.current = new Map(nodes.map((node) => [node.id, node]));
    return nodes;
  }, [shown, dragged, selected]);
}

/** React Flow redraws a node whenever its object is new, so an unchanged one is handed back. */
function flowNode(card: Card, selected: boolean, known?: CardNode): CardNode {
  const { node, x, y, width, height } = card;
  const same = known?.data.node === node && known.width === width;
  if (same && known.position.x === x && known.position.y === y && known.selected === selected) {
    return known;
  }
  return {
    id: node.id,
    type: "card",
    data: same ? known.data : { node },
    position: { x, y },
    width,
    height,
    measured: { width, height },
    selected,
    ariaLabel: node.title || node.preview,
  };
}

export const onCardsChange: OnNodesChange<CardNode> = (changes) => {
  const canvas = useCanvas.getState();
  const selections = changes.getByType("select");
  if (selections.length) {
    const selected = new Set(canvas.selected);
    for (const change of selections) selected[change.selected ? "add" : "delete"](change.id);
    select(selected);
  }
  const moved = changes.getByType("position").flatMap(({ id, position, dragging }) => {
    const card = layoutOf(canvas).cards.get(id);
    return card && dragging ? [[id, { ...card, ...position }] as const] : [];
  });
  if (moved.length) useDragged.setState({ cards: new Map(moved) });
};

/** The topic or branch lane that a piece of material would join if it were let go here. */
export function laneUnder({ frames }: Layout, rect: Rect): Frame | undefined {
  const point = { ...centre(rect), width: 0, height: 0 };
  const reach = (frame: Frame) => ({ ...frame, height: frame.height + rect.height });
  return frames.find((frame) => frame.lane.topic && contains(reach(frame), point));
}

/** Material joins a lane by a link to its first message, which all the others follow. */
export const anchorIn = (frame?: Frame) => frame?.lane.messages.find((node) => !node.deleted)?.id;

export function place(cards: Card[]) {
  const layout = layoutOf(useCanvas.getState());
  return moveNodes(
    cards.map((card) => ({
      id: card.node.id,
      position: [Math.round(card.x), Math.round(card.y)],
      anchor: card.node.kind === "message" ? undefined : anchorIn(laneUnder(layout, card)),
    })),
  );
}

export function dropCards() {
  const { cards } = useDragged.getState();
  if (cards.size) place([...cards.values()]);
  useDragged.setState({ cards: new Map() });
}
