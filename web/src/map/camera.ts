/** The viewport. It moves only when the user asks to be shown something. */

import { getViewportForBounds, type ReactFlowInstance, type Viewport } from "@xyflow/react";
import { create } from "zustand";
import { layoutOf, sessionId, useCanvas } from "../state/canvas";
import { bottom, centre, contains, grown, type Rect, right } from "./geometry";

export const MIN_ZOOM = 0.02;
export const MAX_ZOOM = 1.75;
const READABLE_ZOOM = 0.64;
const CARD_ZOOM = 0.4;
/** The room that the toolbar and the selection bar take, in pixels. */
const INSET = { top: 64, side: 20, bottom: 56 };
/** How far past the screen cards are drawn, so that panning seldom has to draw more. */
const OVERSCAN = 240;

/** Cards with text, cards with headlines, or mere blocks. */
export type Detail = "near" | "mid" | "far";

interface Camera {
  /** What is on screen, in map units. */
  visible: Rect;
  drawn: Rect;
  zoom: number;
  detail: Detail;
}

const nowhere = { x: 0, y: 0, width: 0, height: 0 };

export const useCamera = create<Camera>(() => ({
  visible: nowhere,
  drawn: nowhere,
  zoom: 1,
  detail: "near",
}));

type Flow = Pick<ReactFlowInstance, "setViewport" | "getViewport">;

let flow: Flow | undefined;
let screen = { width: 0, height: 0 };
const lastViewports = new Map<string, Viewport>();

export function mountCamera(instance: Flow, size: typeof screen) {
  [flow, screen] = [instance, size];
  const viewport = lastViewports.get(sessionId()) ?? openingViewport();
  flow.setViewport(viewport);
  track(viewport);
}

export function resizeCamera(size: typeof screen) {
  screen = size;
  if (flow && lastViewports.has(sessionId())) track(flow.getViewport());
}

export function track(viewport: Viewport) {
  const { x, y, zoom } = viewport;
  lastViewports.set(sessionId(), viewport);
  const [width, height] = [screen.width / zoom, screen.height / zoom];
  const visible = { x: -x / zoom, y: -y / zoom, width, height };
  const detail = zoom >= READABLE_ZOOM ? "near" : zoom >= CARD_ZOOM ? "mid" : "far";
  useCamera.setState((before) => {
    const holds = detail === before.detail && contains(before.drawn, visible);
    return { visible, zoom, detail, drawn: holds ? before.drawn : grown(visible, OVERSCAN / zoom) };
  });
}

/** The whole map if it can be read, and otherwise as much as fits around the focus. */
function openingViewport(): Viewport {
  const canvas = useCanvas.getState();
  const { bounds, places } = layoutOf(canvas);
  const width = screen.width - 2 * INSET.side;
  const height = screen.height - INSET.top - INSET.bottom;
  const fit = Math.min(width / bounds.width, height / bounds.height);
  const zoom = Math.min(1, Math.max(fit, READABLE_ZOOM));
  const target = centre(places.get(canvas.focus) ?? bounds);
  const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(value, high));
  const [across, down] = [width / zoom, height / zoom];
  const spare = Math.max(0, across - bounds.width) / 2;
  const left = clamp(target.x - across / 2, bounds.x, right(bounds) - across) - spare;
  const top = clamp(target.y - down * 0.85, bounds.y, bottom(bounds) - down);
  return { x: INSET.side - left * zoom, y: INSET.top - top * zoom, zoom };
}

const glide = () => (matchMedia("(prefers-reduced-motion)").matches ? 0 : 240);

export function lookAt({ x, y }: { x: number; y: number }, zoom: number, duration = glide()) {
  const viewport = { x: screen.width / 2 - x * zoom, y: screen.height / 2 - y * zoom, zoom };
  flow?.setViewport(viewport, { duration, interpolate: "linear" });
}

export function bringIntoView(id: string) {
  const place = layoutOf(useCanvas.getState()).places.get(id);
  const { visible, zoom, detail } = useCamera.getState();
  const clear = {
    ...visible,
    y: visible.y + INSET.top / zoom,
    height: visible.height - 240 / zoom,
  };
  if (!place || (detail === "near" && contains(clear, place))) return;
  lookAt(centre(place), detail === "near" ? zoom : 0.9);
}

export function zoomBy(factor: number) {
  const { visible, zoom } = useCamera.getState();
  lookAt(centre(visible), Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, zoom * factor)));
}

export function fitAll() {
  const { bounds } = layoutOf(useCanvas.getState());
  const padding = { top: INSET.top, bottom: INSET.bottom, x: INSET.side };
  const viewport = getViewportForBounds(bounds, screen.width, screen.height, MIN_ZOOM, 1, padding);
  flow?.setViewport(viewport, { duration: glide(), interpolate: "linear" });
}
