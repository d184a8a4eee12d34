import { useEffect } from "react";
import { fitAll, zoomBy } from "../map/camera";
import { centre } from "../map/geometry";
import type { Card } from "../map/layout";
import { place } from "../map/useCards";
import { layoutOf, select, useCanvas } from "../state/canvas";
import { openDialog, useDialog } from "../state/dialogs";
import { focusComposer } from "../state/draft";
import { deleteNodes, toggleState } from "../state/edits";
import { redo, undo } from "../state/history";
import { choose, goTo, reveal } from "../state/navigation";

type Direction = readonly [number, number];

const ARROWS: Record<string, Direction> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};
const NUDGE = 24;

export function useShortcuts() {
  useEffect(() => {
    // A click on plain text focuses nothing, yet the keys then belong to that part of the page.
    let clicked = document.body;
    const onPointerDown = (event: PointerEvent) => {
      clicked = event.target as HTMLElement;
    };
    const onKeyDown = (event: KeyboardEvent) => {
      if (
        event.key === "Escape" ||
        !clicked.isConnected ||
        clicked.closest("input, textarea, [popover]")
      )
        clicked = document.body;
      const target = event.target === document.body ? clicked : (event.target as HTMLElement);
      const action = !event.isComposing && !event.defaultPrevented && actionFor(event, target);
      if (!action) return;
      event.preventDefault();
      action();
    };
    const listening = new AbortController();
    document.addEventListener("keydown", onKeyDown, { signal: listening.signal });
    document.addEventListener("pointerdown", onPointerDown, { signal: listening.signal });
    return () => listening.abort();
  }, []);
}

function actionFor(event: KeyboardEvent, target: HTMLElement): (() => unknown) | undefined {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const search = () => openDialog({ name: "search" });
  const withCommand = event.ctrlKey || event.metaKey;
  if (useCanvas.getState().opening) return;
  if (useDialog.getState().dialog || target.closest("[popover]") || event.altKey) return;
  if (withCommand && key === "k") return search;
  if (key === "Escape" && target.closest(".panel, .sidebar")) return () => target.blur();
  if (target.closest("input, textarea")) return;
  if (withCommand) return { z: event.shiftKey ? redo : undo, y: redo }[key];
  const anywhere = { "/": search, "?": () => openDialog({ name: "help" }), c: focusComposer }[key];
  // Keys that change the map do nothing while the reader is in a side panel.
  if (anywhere || target.closest(".panel, .sidebar")) return anywhere;
  return useCanvas.getState().session ? mapAction(key, event.shiftKey, target) : undefined;
}

function mapAction(key: string, shifted: boolean, target: HTMLElement) {
  const { selected } = useCanvas.getState();
  const [id] = selected;
  const direction = ARROWS[key];
  const card = target.matches(".react-flow__node") ? target.dataset.id : undefined;
  if (direction) return () => (shifted ? nudge(direction) : walk(direction));
  return {
    Enter: card ? () => choose(card) : undefined,
    Escape: () => select([]),
    Delete: () => deleteNodes(selected),
    Backspace: () => deleteNodes(selected),
    p: () => toggleState(selected, "pinned"),
    m: () => toggleState(selected, "muted"),
    e: () => id && openDialog({ name: "edit", id }),
    n: () => openDialog({ name: "add", kind: "note" }),
    f: fitAll,
    "=": () => zoomBy(1.4),
    "+": () => zoomBy(1.4),
    "-": () => zoomBy(1 / 1.4),
  }[key];
}

function selectedCards(): Card[] {
  const canvas = useCanvas.getState();
  return [...canvas.selected].flatMap((id) => layoutOf(canvas).cards.get(id) ?? []);
}

function nudge([dx, dy]: Direction) {
  const moved = selectedCards().map((card) => ({
    ...card,
    x: card.x + dx * NUDGE,
    y: card.y + dy * NUDGE,
  }));
  if (moved.length) place(moved);
}

/** Selects the nearest card in a direction, preferring those straight ahead. */
function walk([dx, dy]: Direction) {
  const canvas = useCanvas.getState();
  const [from] = selectedCards();
  if (!from) return reveal(canvas.focus);
  const origin = centre(from);
  let best: { card: Card; distance: number } | undefined;
  for (const card of layoutOf(canvas).cards.values()) {
    const [x, y] = [centre(card).x - origin.x, centre(card).y - origin.y];
    const distance = x * dx + y * dy + 3 * Math.abs(x * dy + y * dx);
    const isAhead = x * dx + y * dy > (dx ? from.width / 2 : 0);
    if (isAhead && distance < (best?.distance ?? Infinity)) best = { card, distance };
  }
  if (best) goTo(best.card.node.id);
}
