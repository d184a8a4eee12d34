/** The viewport. It moves only when the user asks to be shown something. */

import { getViewportForBounds, type ReactFlowInstance, type Viewport } from "@xyflow/react";
import { create } from "zustand";
import { layoutOf, sessionId, useCanvas } from "../state/canvas";
import {
  bottom,
  centre,
  clamp,
  contains,
  GUTTER,
  grown,
  LANE_WIDTH,
  type Rect,
  right,
} from "./geometry";

export const MIN_ZOOM = 0.005;
export const MAX_ZOOM = 1.75;
const READABLE_ZOOM = 0.64;
const LEAST_OPENING_ZOOM = 0.55;
const CARD_ZOOM = 0.45;
/** The room that the toolbar and the selection bar take, in pixels. */
const INSET = { top: 78, side: 20, bottom: 130 };
/** Cards are drawn this far past the screen, and a few more after each step of a pan. */
const OVERSCAN = 160;
const STEP = 90;

/** Cards with text, cards with headlines, or mere blocks. */
type Detail = "near" | "mid" | "far";

interface Camera {
  /** What is on screen, in map units. */
  visible: Rect;
  drawn: Rect;
  /** Far wider, for the lines: any change to them repaints the whole map. */
  wired: Rect;
  zoom: number;
  detail: Detail;
}

const nowhere = { x: 0, y: 0, width: 0, height: 0 };

export const useCamera = create<Camera>(() => ({
  visible: nowhere,
  drawn: nowhere,
  wired: nowhere,
  zoom: 1,
  detail: "near",
}));

type Flow = Pick<ReactFlowInstance, "setViewport">;

let flow: Flow | undefined;
let screen = { width: 0, height: 0 };
/** Kept for when the map is drawn anew on the same session, as on a change of language. */
let last: { session: string; viewport: Viewport } | undefined;

export function mountCamera(instance: Flow, size: typeof screen) {
  [flow, screen] = [instance, size];
  const viewport = last?.session === sessionId() ? last.viewport : openingViewport();
  last = { session: sessionId(), viewport };
  flow.setViewport(viewport);
  track(viewport);
}

export function resizeCamera(size: typeof screen) {
  screen = size;
  if (last) track(last.viewport);
}

export function track(viewport: Viewport) {
  const { x, y, zoom } = viewport;
  if (last) last.viewport = viewport;
  const [width, height] = [screen.width / zoom, screen.height / zoom];
  const visible = { x: -x / zoom, y: -y / zoom, width, height };
  const detail = zoom >= READABLE_ZOOM ? "near" : zoom >= CARD_ZOOM ? "mid" : "far";
  useCamera.setState((before) => {
    const holds =
      detail === before.detail && contains(before.drawn, grown(visible, (OVERSCAN - STEP) / zoom));
    const wired =
      detail === before.detail && contains(before.wired, visible)
        ? before.wired
        : grown(visible, visible.height);
    return {
      visible,
      zoom,
      detail,
      wired,
      drawn: holds ? before.drawn : grown(visible, OVERSCAN / zoom),
    };
  });
}

/** The whole map if it can be read, and otherwise its full width around the focus. */
function openingViewport(): Viewport {
  const canvas = useCanvas.getState();
  const { bounds, places } = layoutOf(canvas);
  const zoom = clamp((screen.width - 2 * INSET.side) / bounds.width, LEAST_OPENING_ZOOM, 1);
  const [wanted = canvas.focus] = canvas.selected;
  return framing(places.get(wanted) ?? bounds, zoom, 0.8);
}

/** Puts `target` at a share of the screen's height, as nearly as it can without showing a void. */
function framing(target: Rect, zoom: number, level: number): Viewport {
  const { bounds } = layoutOf(useCanvas.getState());
  const across = (screen.width - 2 * INSET.side) / zoom;
  const down = (screen.height - INSET.top - INSET.bottom) / zoom;
  const { x, y } = centre(target);
  // A small map leaves a lane free on its left, for material, and grows to the right.
  const spare = clamp((across - bounds.width) / (bounds.x < 0 ? 2 : 1), 0, LANE_WIDTH + GUTTER);
  const left = clamp(x - across / 2, bounds.x, right(bounds) - across) - spare;
  const top = clamp(y - down * level, bounds.y, bottom(bounds) - down);
  return { x: INSET.side - left * zoom, y: INSET.top - top * zoom, zoom };
}

function moveTo(viewport: Viewport, glide = true) {
  const duration = glide && !matchMedia("(prefers-reduced-motion)").matches ? 240 : 0;
  flow?.setViewport(viewport, { duration, interpolate: "linear" });
}

export function lookAt({ x, y }: { x: number; y: number }, zoom: number, glide?: boolean) {
  moveTo({ x: screen.width / 2 - x * zoom, y: screen.height / 2 - y * zoom, zoom }, glide);
}

export function bringIntoView(id: string) {
  const place = layoutOf(useCanvas.getState()).places.get(id);
  const { visible, zoom } = useCamera.getState();
  const height = visible.height - (INSET.top + INSET.bottom) / zoom;
  const clear = { ...visible, y: visible.y + INSET.top / zoom, height };
  const legible = zoom >= LEAST_OPENING_ZOOM;
  if (place && !(legible && contains(clear, place)))
    moveTo(framing(place, legible ? zoom : 0.8, 0.5));
}

/** `point` stays where it is on the screen. */
export function zoomAround(point: { x: number; y: number }, factor: number, glide = false) {
  const { visible, zoom: before } = useCamera.getState();
  const zoom = clamp(before * factor, MIN_ZOOM, MAX_ZOOM);
  const x = (point.x - visible.x) * before - point.x * zoom;
  const y = (point.y - visible.y) * before - point.y * zoom;
  moveTo({ x, y, zoom }, glide);
}

export const zoomBy = (factor: number) =>
  zoomAround(centre(useCamera.getState().visible), factor, true);

export function fitAll() {
  const { bounds } = layoutOf(useCanvas.getState());
  const padding = { top: INSET.top, bottom: INSET.bottom, x: INSET.side };
  moveTo(getViewportForBounds(bounds, screen.width, screen.height, MIN_ZOOM, 1, padding));
}
