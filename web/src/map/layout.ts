/**
 * Places lanes side by side, a few topics to a row, and stacks each lane's cards.
 * A node that the user has placed stays where it is, and the rest flow around it.
 */

import type { NodeBrief } from "../api/types";
import {
  around,
  bottom,
  CARD_WIDTH,
  GUTTER,
  grown,
  heightOf,
  INDENT,
  LANE_PADDING,
  LANE_WIDTH,
  overlap,
  type Rect,
} from "./geometry";
import { append, ByNode, type Lane, type Tree, withForks, withTrunks } from "./lanes";

const ROW_GAP = 48;
const HEADER = 30;
const TURN_GAP = 18;
const REPLY_GAP = 11;
const FOLDED_LANE = 64;
const FOLDED_RUN = 34;
/** A long lane keeps this many cards at each end, and folds plain runs between them. */
const KEPT = { first: 4, last: 12 };
const SHORTEST_RUN = 12;

export interface Folding {
  folded: Set<string>;
  /** Lanes whose long runs are shown in full. */
  expanded: Set<string>;
  /** Only nodes older than this fold into runs, so a growing lane does not shift under the eye. */
  before: number;
  /** How many topics stand in a row. */
  columns: number;
}

export interface Card extends Rect {
  node: NodeBrief;
}

/** Stands for hidden messages: a run within a lane, or a whole lane with its forks. */
export interface Fold extends Rect {
  lane: Lane;
  whole: boolean;
  hidden: NodeBrief[];
}

export interface Frame extends Rect {
  lane: Lane;
  folded: boolean;
}

export interface Layout {
  cards: Map<string, Card>;
  frames: Frame[];
  folds: Fold[];
  /** Where each node is: its card, or the fold that hides it. */
  places: ByNode<Card | Fold>;
  /** The cards that the user has placed. */
  placed: Card[];
  bounds: Rect;
}

export function layOut(tree: Tree, folding: Folding): Layout {
  const sheet = new Sheet(tree, folding);
  let [x, y, lowest] = [0, 0, 0];
  if (sheet.loose.length) sheet.addLooseMaterial(-LANE_WIDTH - GUTTER);
  tree.topics.forEach((topic, index) => {
    if (index && index % folding.columns === 0) [x, y] = [0, lowest + ROW_GAP];
    for (const lane of withForks(topic)) {
      if (!sheet.isOpen(lane.trunk) || sheet.isEmpty(lane)) continue;
      lowest = Math.max(lowest, bottom(sheet.addLane(lane, x, y)));
      x += LANE_WIDTH + GUTTER;
    }
  });
  const { cards, frames, folds, places, placed } = sheet;
  return { cards, frames, folds, places, placed, bounds: around([...frames, ...placed]) };
}

export const isBlank = ({ cards, folds }: Layout) => !cards.size && !folds.length;

export function cardsIn({ cards }: Layout, area: Rect): Card[] {
  const found = [];
  for (const card of cards.values()) if (overlap(area, card)) found.push(card);
  return found;
}

class Sheet {
  readonly cards = new Map<string, Card>();
  readonly frames: Frame[] = [];
  readonly folds: Fold[] = [];
  readonly places: ByNode<Card | Fold>;
  readonly placed: Card[] = [];
  readonly loose: NodeBrief[] = [];
  /** Material, by the message it is shown under. */
  private readonly attached = new Map<string, NodeBrief[]>();
  private column = { x: 0, y: 0, obstacles: [] as Card[] };

  constructor(
    private readonly tree: Tree,
    private readonly folding: Folding,
  ) {
    this.places = new ByNode(tree.nodes);
    const isShown = (id: string) => this.isOpen(tree.laneOf.get(id));
    for (const [node, anchors] of tree.material) {
      const anchor = anchors.find(isShown) ?? anchors[0];
      if (anchor) append(this.attached, anchor, node);
      else this.loose.push(node);
    }
    for (const node of tree.nodes.values()) {
      if (!node.position || node.deleted) continue;
      if (!(tree.material.get(node)?.some(isShown) || isShown(node.id))) continue;
      const [x, y] = node.position;
      const width = node.kind === "message" ? CARD_WIDTH : CARD_WIDTH - INDENT;
      this.placed.push(this.addCard({ node, x, y, width, height: heightOf(node) }));
    }
  }

  isOpen = (lane?: Lane) => withTrunks(lane).every(({ id }) => !this.folding.folded.has(id));

  isEmpty = (lane: Lane) => !lane.forks.length && lane.messages.every((node) => node.deleted);

  addLooseMaterial(x: number) {
    const waiting = this.loose.filter((node) => !node.position);
    if (!waiting.length) return;
    const top = this.startColumn(x, 0);
    for (const node of waiting) this.addCard({ node, ...this.slot(heightOf(node), REPLY_GAP) });
    this.addFrame({ id: "material", topic: "", messages: [], forks: [] }, x, top, false);
  }

  addLane(lane: Lane, x: number, rowTop: number): Frame {
    const forkPoint = lane.trunk && this.places.get(lane.messages[0]?.parent ?? "");
    const isBeside = forkPoint && !("node" in forkPoint && forkPoint.node.position);
    const y = isBeside ? Math.max(rowTop, bottom(forkPoint) - HEADER) : rowTop;
    const top = this.startColumn(x, y);
    const folded = this.folding.folded.has(lane.id);
    if (folded) {
      const messages = lane.messages.concat(
        ...lane.forks.flatMap(withForks).map((each) => each.messages),
      );
      this.addFold(lane, messages, true);
    } else {
      this.stack(lane);
    }
    return this.addFrame(lane, x, top, folded);
  }

  private stack(lane: Lane) {
    const messages = lane.messages.filter((node) => !node.deleted);
    const older = messages.filter((node) => node.seq < this.folding.before).length;
    const foldsUntil = this.folding.expanded.has(lane.id) ? 0 : older - KEPT.last;
    let run: NodeBrief[] = [];
    for (const [index, node] of messages.entries()) {
      if (index >= KEPT.first && index < foldsUntil && this.isPlain(node)) {
        run.push(node);
        continue;
      }
      if (run.length >= SHORTEST_RUN) this.addFold(lane, run, false);
      else for (const kept of run) this.addMessage(kept);
      run = [];
      this.addMessage(node);
    }
  }

  private isPlain(node: NodeBrief) {
    const marked = node.position || node.state === "pinned" || node.tags?.length || node.shift;
    const forks = this.tree.repliesTo(node.id).length > 1;
    return !marked && !forks && !this.tree.linked.has(node.id);
  }

  private addMessage(node: NodeBrief) {
    const opensTurn = node.role === "user" && this.tree.laneOf.bySeq[node.seq]?.id !== node.id;
    // A dragged message keeps its slot, so that moving it moves nothing else.
    const slot = this.slot(heightOf(node), opensTurn ? TURN_GAP : REPLY_GAP, node);
    if (!node.position) this.addCard({ node, ...slot });
    for (const material of this.attached.get(node.id) ?? []) {
      if (material.position) continue;
      const { x, y, width, height } = this.slot(heightOf(material), REPLY_GAP);
      this.addCard({ node: material, x: x + INDENT, y, width: width - INDENT, height });
    }
  }

  private addCard(card: Card) {
    this.cards.set(card.node.id, card);
    this.places.bySeq[card.node.seq] = card;
    return card;
  }

  private addFold(lane: Lane, messages: NodeBrief[], whole: boolean) {
    const material = this.attached.size
      ? messages.flatMap(({ id }) => this.attached.get(id) ?? [])
      : [];
    const hidden = [...messages, ...material].filter((node) => !node.deleted);
    const slot = whole ? this.slot(FOLDED_LANE, 4) : this.slot(FOLDED_RUN, TURN_GAP);
    const fold = { lane, whole, hidden, ...slot };
    this.folds.push(fold);
    for (const node of hidden) this.places.bySeq[node.seq] = fold;
  }

  private addFrame(lane: Lane, x: number, y: number, folded: boolean) {
    const height = this.column.y + LANE_PADDING - y;
    const frame = { lane, folded, x, y, width: LANE_WIDTH, height };
    this.frames.push(frame);
    return frame;
  }

  /** Returns the top of the lane's header. */
  private startColumn(x: number, y: number) {
    const strip = { x: x + LANE_PADDING, y, width: CARD_WIDTH, height: Infinity };
    const obstacles = this.placed.filter((card) => overlap(card, strip)).sort((a, b) => a.y - b.y);
    this.column = { x: strip.x, y, obstacles };
    return this.slot(HEADER, 0).y;
  }

  /** The next free space in the column. */
  private slot(height: number, gap: number, owner?: NodeBrief): Rect {
    const slot = { x: this.column.x, y: this.column.y + gap, width: CARD_WIDTH, height };
    for (const card of owner?.position ? [] : this.column.obstacles) {
      if (overlap(grown(card, 4), slot)) slot.y = bottom(card) + REPLY_GAP;
    }
    this.column.y = bottom(slot);
    return slot;
  }
}
