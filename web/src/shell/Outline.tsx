import { GitBranch } from "lucide-react";
import { t } from "../i18n";
import { laneLabel, withForks } from "../map/lanes";
import { plain } from "../markdown/plain";
import { treeOf, useCanvas } from "../state/canvas";
import { goTo } from "../state/navigation";

/** Every topic, with its forks under it. */
export function Outline() {
  const tree = useCanvas(treeOf);
  const labels = useCanvas((canvas) => canvas.labels);
  const current = useCanvas((canvas) => treeOf(canvas).laneOf.get(canvas.focus));
  if (!tree.topics.length) return <p className="hint">{t("Topics will be listed here.")}</p>;
  return (
    <ul className="rows" aria-label={t("Outline")}>
      {tree.topics.flatMap(withForks).map((lane) => {
        const messages = lane.messages.filter((node) => !node.deleted);
        const [first] = messages;
        return (
          first && (
            <li key={lane.id} aria-current={lane === current} data-fork={Boolean(lane.trunk)}>
              <button type="button" onClick={() => goTo(first.id)}>
                {lane.trunk && <GitBranch />}
                <span>{plain(laneLabel(lane, labels))}</span>
                <small>{messages.length}</small>
              </button>
            </li>
          )
        );
      })}
    </ul>
  );
}
