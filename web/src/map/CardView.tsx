import { Handle, type NodeProps, Position } from "@xyflow/react";
import {
  CornerUpLeft,
  EyeOff,
  History,
  LoaderCircle,
  type LucideIcon,
  Pin,
  TriangleAlert,
} from "lucide-react";
import { memo } from "react";
import type { NodeBrief } from "../api/types";
import { t } from "../i18n";
import { layerName, roleName } from "../i18n/names";
import { plain } from "../markdown/plain";
import { useAnswers } from "../state/answers";
import { useCanvas } from "../state/canvas";
import { lightsOf, usePreview } from "../state/preview";
import { RoleIcon } from "../ui/RoleIcon";
import { linesOf, openingOf } from "./geometry";
import type { CardNode } from "./useCards";

export const CardView = ({ data }: NodeProps<CardNode>) => <Face node={data.node} />;

const Face = memo(({ node }: { node: NodeBrief }) => {
  const light = usePreview((preview) => lightsOf(preview).get(node.id));
  const isFocus = useCanvas((canvas) => canvas.focus === node.id);
  const waiting = useAnswers(({ [node.id]: answer }) => Boolean(answer && !answer.error));
  const preview = openingOf(node);
  return (
    <div
      className="card"
      data-node={node.id}
      data-role={node.role}
      data-state={node.state}
      data-layer={light}
      data-focus={isFocus || undefined}
    >
      <div className="card-marks">
        {node.shift && node.shift.topic !== node.id && (
          <Mark icon={CornerUpLeft} label={t("Resumed")} />
        )}
        {waiting && <Mark icon={LoaderCircle} label={t("Answering")} tone="busy" />}
        {Boolean(node.hazards) && <Mark icon={TriangleAlert} label={t("Risky")} tone="danger" />}
        {node.stale && <Mark icon={History} label={t("Stale")} tone="warning" />}
        {node.state === "muted" && <Mark icon={EyeOff} label={t("Muted")} />}
        {node.state === "pinned" && <Mark icon={Pin} label={t("Pinned")} tone="pinned" />}
        {light && !(light === "pins" && node.state === "pinned") && (
          <span className="mark layer">
            {light === "dropped" ? t("Dropped") : layerName(light)}
          </span>
        )}
      </div>
      {node.kind !== "message" && (
        <div className="card-heading">
          <RoleIcon role={node.role} />
          <span>{node.title || roleName(node.role)}</span>
        </div>
      )}
      <p className="card-text" data-lines={linesOf(node)}>
        {node.kind === "code" ? preview : plain(preview)}
      </p>
      {Boolean(node.tags?.length) && (
        <div className="card-tags">{node.tags?.map((tag) => `#${tag}`).join("  ")}</div>
      )}
      <Handle type="source" position={Position.Right} title={t("Drag to link")} />
    </div>
  );
});

function Mark({ icon: Icon, label, tone }: { icon: LucideIcon; label: string; tone?: string }) {
  return (
    <span className="mark" data-tone={tone}>
      <Icon />
      {label}
    </span>
  );
}
