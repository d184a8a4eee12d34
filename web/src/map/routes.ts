/** The paths of the lines between cards. */

import { bottom, centre, GUTTER, LANE_PADDING, type Rect, right } from "./geometry";

const SPINE = 16;
const CORNER = 10;

const sideBySide = (a: Rect, b: Rect) => right(a) < b.x || right(b) < a.x;

/** Straight down within a lane, and through the gutter to another. */
export function replyRoute(from: Rect, to: Rect): string {
  if (!sideBySide(from, to)) {
    const [x1, y1, x2, y2] = [from.x + SPINE, bottom(from), to.x + SPINE, to.y];
    const middle = (y1 + y2) / 2;
    return `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`;
  }
  const across = Math.sign(to.x - from.x);
  const [x1, x2] = across > 0 ? [right(from), to.x] : [from.x, right(to)];
  const [y1, y2] = [centre(from).y, centre(to).y];
  const gutter = x2 - across * Math.min(GUTTER / 2 + LANE_PADDING, Math.abs(x2 - x1) / 2);
  const radius = Math.min(CORNER, Math.abs(y2 - y1) / 2, Math.abs(x2 - gutter));
  const [dx, dy] = [across * radius, Math.sign(y2 - y1) * radius];
  return `M${x1} ${y1}H${gutter - dx}q${dx} 0 ${dx} ${dy}V${y2 - dy}q0 ${dy} ${dx} ${dy}H${x2}`;
}

/** A curve between facing sides, or a bracket on the right when one card is above the other. */
export function linkRoute(from: Rect, to: Rect): string {
  const [y1, y2] = [centre(from).y + 8, centre(to).y + 8];
  if (!sideBySide(from, to)) {
    const out = Math.max(right(from), right(to)) + 26;
    return `M${right(from)} ${y1}C${out} ${y1} ${out} ${y2} ${right(to) + 2} ${y2}`;
  }
  const [x1, x2] = to.x > from.x ? [right(from), to.x - 2] : [from.x, right(to) + 2];
  const middle = (x1 + x2) / 2;
  return `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`;
}
