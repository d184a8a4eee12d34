/** The paths of the lines between cards. */

import { bottom, centre, GUTTER, LANE_PADDING, LANE_WIDTH, type Rect, right } from "./geometry";

const SPINE = 16;
const CORNER = 10;
/** From the top of a lane's first card to the clear strip above the row. */
const OVER_HEADER = 54;

const sideBySide = (a: Rect, b: Rect) => right(a) < b.x || right(b) < a.x;

type Point = [x: number, y: number];

/** Straight down within a lane, and through the gutters to another. */
export function replyRoute(from: Rect, to: Rect): string {
  if (!sideBySide(from, to)) {
    const [x1, y1, x2, y2] = [from.x + SPINE, bottom(from), to.x + SPINE, to.y];
    const middle = (y1 + y2) / 2;
    return `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`;
  }
  const across = Math.sign(to.x - from.x);
  const [x1, x2] = across > 0 ? [right(from), to.x] : [from.x, right(to)];
  const [y1, y2] = [centre(from).y, centre(to).y];
  const step = across * Math.min(GUTTER / 2 + LANE_PADDING, Math.abs(x2 - x1) / 2);
  const overLanes = Math.abs(x2 - x1) > LANE_WIDTH && y2 <= y1;
  const [near, far, level] = [x1 + step, x2 - step, overLanes ? to.y - OVER_HEADER : y2];
  return rounded([
    [x1, y1],
    [near, y1],
    [near, level],
    [far, level],
    [far, y2],
    [x2, y2],
  ]);
}

/** A line through points that are joined at right angles. */
function rounded(corners: Point[]): string {
  const points = corners.filter((point, index) => String(point) !== String(corners[index - 1]));
  const toward = ([x, y]: Point, [x2, y2]: Point) => {
    const reach = Math.min(CORNER, Math.hypot(x2 - x, y2 - y) / 2);
    return [x + reach * Math.sign(x2 - x), y + reach * Math.sign(y2 - y)];
  };
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point}`;
    return `L${toward(point, before)}Q${point} ${toward(point, after)}`;
  });
  return steps.join("");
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
