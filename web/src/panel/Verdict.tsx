import type { Layer, TraceItem } from "../api/types";
import { t } from "../i18n";
import { reason } from "../i18n/coded";
import { layerName } from "../i18n/names";

export function Verdict({ item }: { item: TraceItem }) {
  const layer = item.included ? (item.layer as Layer) : null;
  return (
    <p className="verdict">
      <span className="mark layer" data-layer={layer ?? "out"}>
        {layer ? t("Sent: {layer}", { layer: layerName(layer) }) : t("Not sent")}
      </span>
      {reason(item.reason)}
    </p>
  );
}
