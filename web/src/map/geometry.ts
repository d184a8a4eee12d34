import type { NodeBrief } from "../api/types";

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const CARD_WIDTH = 236;
export const LANE_PADDING = 10;
export const LANE_WIDTH = CARD_WIDTH + 2 * LANE_PADDING;
export const GUTTER = 28;
/** Material steps aside, so that the line of replies passes to its left. */
export const INDENT = 26;

// These three mirror styles/cards.css.
const LINE = 19;
const CARD_PADDING = 20;
const TEXT_WIDTH = CARD_WIDTH - 26;

const MOST_LINES = 3;
const SHORTEST_OPENING = 12;

export const clamp = (value: number, low: number, high: number) =>
  Math.max(low, Math.min(value, high));

export const right = (rect: Rect) => rect.x + rect.width;
export const bottom = (rect: Rect) => rect.y + rect.height;
export const centre = (rect: Rect) => ({ x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 });

export const overlap = (a: Rect, b: Rect) =>
  a.x < right(b) && b.x < right(a) && a.y < bottom(b) && b.y < bottom(a);

export const contains = (outer: Rect, inner: Rect) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  right(outer) >= right(inner) &&
  bottom(outer) >= bottom(inner);

export const grown = ({ x, y, width, height }: Rect, by: number): Rect => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

export function around(rects: Iterable<Rect>): Rect {
  let [x, y, maxX, maxY] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const rect of rects) {
    x = Math.min(x, rect.x);
    y = Math.min(y, rect.y);
    maxX = Math.max(maxX, right(rect));
    maxY = Math.max(maxY, bottom(rect));
  }
  if (x > maxX) return { x: 0, y: 0, width: LANE_WIDTH, height: LANE_WIDTH };
  return { x, y, width: maxX - x, height: maxY - y };
}

/** Many rectangles as one SVG path, which draws far faster than many elements. */
export const outline = (rects: Rect[]) =>
  rects.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`).join("");

/** What a card shows: a document's text without its headings, or a message's first paragraph. */
export function openingOf({ preview, kind }: NodeBrief): string {
  if (kind === "doc") return preview.replace(/^#+ .*\n+(?=[\s\S]{20})/gm, "");
  const end = kind === "message" ? preview.indexOf("\n\n", SHORTEST_OPENING) : -1;
  return end < 0 ? preview : preview.slice(0, end);
}

/** How many lines of text a card shows. Estimated, so that no card has to be drawn to be placed. */
export function linesOf(node: NodeBrief): number {
  const text = openingOf(node);
  if (node.kind === "code") return Math.min(MOST_LINES, text.split("\n").length);
  const latin = node.role === "user" ? 7.15 : 6.8;
  let width = 0;
  for (let index = 0; index < text.length && width < MOST_LINES * TEXT_WIDTH; index++) {
    width += text.charCodeAt(index) > 0x2e7f ? 13.6 : latin;
  }
  return Math.max(1, Math.min(MOST_LINES, Math.ceil(width / TEXT_WIDTH)));
}

export function heightOf(node: NodeBrief): number {
  const heading = node.kind === "message" ? 0 : LINE + 2;
  const tags = node.tags?.length ? LINE + 4 : 0;
  return CARD_PADDING + heading + linesOf(node) * LINE + tags;
}
