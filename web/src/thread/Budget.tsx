import { RotateCcw } from "lucide-react";
import type { Trace } from "../api/types";
import { formatNumber, t } from "../i18n";
import { translated } from "../i18n/coded";
import { layerName, layers } from "../i18n/names";
import { show } from "../state/canvas";
import { setBudget, useDraft } from "../state/draft";
import { droppedOf, usePreview } from "../state/preview";
import { useSessions } from "../state/sessions";
import { IconButton } from "../ui/Button";

const STOPS = [
  100, 150, 200, 300, 400, 500, 600, 800, 1000, 1500, 2000, 3000, 4000, 6000, 8000, 12_000, 16_000,
  24_000, 32_000, 64_000, 128_000,
];

/** The cost of the next message, by layer. */
export function BudgetBar() {
  const trace = usePreview((preview) => preview.context?.trace);
  const error = usePreview((preview) => preview.error);
  const dropped = usePreview((preview) => droppedOf(preview).length);
  if (error) {
    return (
      <p className="callout" data-tone="danger" role="alert">
        {translated(error)}
      </p>
    );
  }
  return (
    <button
      type="button"
      className="budget"
      title={t("Inspect the prompt")}
      onClick={() => show({ tab: "prompt" })}
    >
      {trace && <Meter trace={trace} dropped={dropped} />}
    </button>
  );
}

export function Meter({ trace, dropped = 0 }: { trace: Trace; dropped?: number }) {
  const tokensOf = (layer: string) => trace.layers[layer] ?? 0;
  const spent = layers.filter((layer) => layer !== "fixed" && tokensOf(layer));
  const used = trace.tokens - trace.fixed;
  return (
    <>
      <span className="totals">
        <span>
          <b>{formatNumber(used)}</b> / {t("{n} tokens", { n: trace.budget })}
        </span>
        {dropped > 0 && <span className="dropped">{t("{n} would drop", { n: dropped })}</span>}
        {trace.history_tokens > trace.budget && (
          <span className="end">{t("whole history: {n}", { n: trace.history_tokens })}</span>
        )}
      </span>
      <span className="meter">
        {spent.map((layer) => (
          <i key={layer} data-layer={layer} style={{ flexGrow: tokensOf(layer) }} />
        ))}
        <i
          className="framing"
          title={t("Headings and fences")}
          style={{ flexGrow: tokensOf("framing") }}
        />
        <i style={{ flexGrow: Math.max(0, trace.budget - used) }} />
      </span>
      <span className="legend">
        {spent.map((layer) => (
          <span key={layer} data-layer={layer}>
            {layerName(layer)} <small>{formatNumber(tokensOf(layer))}</small>
          </span>
        ))}
      </span>
    </>
  );
}

export function BudgetSlider() {
  const chosen = useDraft((draft) => draft.budget);
  const toured = useDraft((draft) => draft.tour?.budget);
  const standard = useSessions((state) => state.settings?.budget);
  const usual = toured ?? standard ?? 0;
  const budget = chosen ?? usual;
  const choose = (value?: number) => setBudget(value === usual ? undefined : value);
  return (
    <div className="slider">
      <label htmlFor="budget">{t("Budget")}</label>
      <input
        id="budget"
        type="range"
        max={STOPS.length - 1}
        value={STOPS.findLastIndex((stop) => stop <= budget)}
        aria-valuetext={t("{n} tokens", { n: budget })}
        onChange={(event) => choose(STOPS[event.target.valueAsNumber])}
      />
      <span>{formatNumber(budget)}</span>
      <IconButton
        icon={RotateCcw}
        label={t("Use the usual budget")}
        disabled={!chosen}
        onClick={() => choose()}
      />
    </div>
  );
}
