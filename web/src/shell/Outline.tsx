import { GitBranch } from "lucide-react";
import { memo } from "react";
import { t } from "../i18n";
import { laneLabel, withForks } from "../map/lanes";
import { plain } from "../markdown/plain";
import { treeOf, useCanvas } from "../state/canvas";
import { goTo } from "../state/navigation";

/** The browser skips each list of this many rows while it is out of sight. See shell.css. */
const CHUNK = 100;

const scrollTo = (row: HTMLElement | null) => void row?.scrollIntoView({ block: "nearest" });

/** Every topic, with its forks under it. */
export function Outline() {
  const tree = useCanvas(treeOf);
  const labels = useCanvas((canvas) => canvas.labels);
  const current = useCanvas((canvas) => treeOf(canvas).laneOf.get(canvas.focus));
  if (!tree.topics.length) return <p className="hint">{t("Topics will be listed here.")}</p>;
  const rows = tree.topics.flatMap(withForks).flatMap((lane) => {
    const messages = lane.messages.filter((node) => !node.deleted);
    if (!messages[0]) return [];
    return (
      <Row
        key={lane.id}
        first={messages[0].id}
        label={laneLabel(lane, labels)}
        size={messages.length}
        isFork={Boolean(lane.trunk)}
        isCurrent={lane === current}
      />
    );
  });
  const starts = Array.from({ length: Math.ceil(rows.length / CHUNK) }, (_, n) => n * CHUNK);
  return starts.map((start) => (
    <ul key={start} className="rows outline" aria-label={t("Outline")}>
      {rows.slice(start, start + CHUNK)}
    </ul>
  ));
}

interface RowProps {
  first: string;
  label: string;
  size: number;
  isFork: boolean;
  isCurrent: boolean;
}

const Row = memo(({ first, label, size, isFork, isCurrent }: RowProps) => (
  <li ref={isCurrent ? scrollTo : undefined} aria-current={isCurrent} data-fork={isFork}>
    <button type="button" onClick={() => goTo(first)}>
      {isFork && <GitBranch />}
      <span>{plain(label)}</span>
      <small>{size}</small>
    </button>
  </li>
));
