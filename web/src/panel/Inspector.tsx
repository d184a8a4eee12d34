import { ArrowLeft, Copy } from "lucide-react";
import { useState } from "react";
import type { Layer, Prompt, Trace, TraceItem } from "../api/types";
import { formatNumber, t } from "../i18n";
import { reason } from "../i18n/coded";
import { layerName, layers } from "../i18n/names";
import { show, useCanvas } from "../state/canvas";
import { openSource, reveal } from "../state/navigation";
import { droppedOf, usePreview } from "../state/preview";
import { Meter } from "../thread/Budget";
import { Button } from "../ui/Button";
import { Tabs } from "../ui/Tabs";
import { copy } from "../ui/text";
import { StateButtons } from "./StateButtons";
import { useItemName } from "./useItemName";

/** A long list shows this many rows until the rest are asked for. */
const ROWS = 12;

/** The next prompt, or the one that a past answer had: its pieces, and the request itself. */
export function Inspector({ answer }: { answer?: string }) {
  const preview = usePreview();
  const [page, setPage] = useState<"pieces" | "request">("pieces");
  const { past } = preview;
  const prompt = answer ? past : preview.context;
  return (
    <div className="scroller inspector">
      <header>
        <h2>{answer ? t("What this answer was sent") : t("What will be sent")}</h2>
        <Tabs
          tabs={{ pieces: t("Why"), request: t("Request") }}
          current={page}
          onChange={setPage}
        />
      </header>
      {answer && (
        <Button icon={ArrowLeft} tone="outline" onClick={() => show({ tab: "prompt" })}>
          {t("Back to the next message")}
        </Button>
      )}
      {past === false && (
        <p className="callout">
          {t("This answer was imported or added by hand, so it has no prompt.")}
        </p>
      )}
      {past && !past.exact && (
        <p className="callout" data-tone="warning">
          {t("Some of this has since been deleted.")}
        </p>
      )}
      {past && (
        <div className="budget">
          <Meter trace={past.trace} />
        </div>
      )}
      {prompt && page === "pieces" && (
        <Pieces trace={prompt.trace} dropped={answer ? [] : droppedOf(preview)} />
      )}
      {prompt && page === "request" && <Request messages={prompt.messages ?? []} />}
    </div>
  );
}

function Pieces({ trace, dropped }: { trace: Trace; dropped: TraceItem[] }) {
  const sent = trace.items.filter((item) => item.included);
  const droppedIds = new Set(dropped.map((item) => item.node));
  const left = trace.items.filter((item) => !item.included && !droppedIds.has(item.node));
  return (
    <>
      {trace.note_reasons.map((note) => (
        <p key={note.text} className="callout">
          {reason(note)}
        </p>
      ))}
      {trace.rewrite && (
        <p className="callout">{t("Searched for: {query}", { query: trace.rewrite })}</p>
      )}
      <Group layer="dropped" title={t("Dropped at this budget")} items={dropped} />
      {layers.map((layer) => (
        <Group
          key={layer}
          layer={layer}
          title={layerName(layer)}
          tokens={trace.layers[layer]}
          items={sent.filter((item) => item.layer === layer)}
        />
      ))}
      <section className="group" data-layer="framing">
        <h3>
          {t("Headings and fences")}
          <small>{t("{n} tokens", { n: trace.layers.framing ?? 0 })}</small>
        </h3>
      </section>
      <Group layer="out" title={t("Considered, not sent")} items={left} />
      <p className="hint">{t("Select any card on the map to see why it is in or out.")}</p>
    </>
  );
}

interface GroupProps {
  layer: string;
  title: string;
  tokens?: number;
  items: TraceItem[];
}

function Group({ layer, title, tokens, items }: GroupProps) {
  const [whole, setWhole] = useState(false);
  if (!items.length) return null;
  return (
    <section className="group" data-layer={layer} aria-label={title}>
      <h3>
        {title}
        {tokens !== undefined && <small>{t("{n} tokens", { n: tokens })}</small>}
      </h3>
      <ul>
        {items.slice(0, whole ? undefined : ROWS).map((item) => (
          <Piece
            key={`${item.node} ${item.spans} ${item.citation}`}
            item={item}
            dropped={layer === "dropped"}
          />
        ))}
      </ul>
      {!whole && items.length > ROWS && (
        <Button onClick={() => setWhole(true)}>{t("{n} more", { n: items.length - ROWS })}</Button>
      )}
    </section>
  );
}

function Piece({ item, dropped }: { item: TraceItem; dropped: boolean }) {
  const node = useCanvas((canvas) => canvas.nodes.get(item.node ?? ""));
  const name = useItemName(item);
  const open = () => {
    if (item.session || (node && item.spans?.length)) openSource(item);
    else if (node) reveal(node.id);
    else if (item.node) show({ tab: "memory" });
  };
  return (
    <li>
      <button type="button" onClick={open}>
        <span>
          {item.citation ? `[${item.citation}] ` : ""}
          {name}
        </span>
        <small>
          {dropped
            ? t("Would be in {layer}", { layer: layerName(item.layer as Layer) })
            : reason(item.reason)}
        </small>
      </button>
      {node && !node.deleted && <StateButtons nodes={[node]} />}
      <small className="cost">{item.tokens ? formatNumber(item.tokens) : ""}</small>
    </li>
  );
}

function Request({ messages }: { messages: NonNullable<Prompt["messages"]> }) {
  return (
    <>
      <ol className="request" aria-label={t("Request")}>
        {messages.map((message, index) => {
          const { role, content, ...rest } = message;
          const others = typeof content === "string" ? rest : { content, ...rest };
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: a message is known only by its place
            <li key={index}>
              <h3>{String(role)}</h3>
              {typeof content === "string" && <pre>{content}</pre>}
              {Object.keys(others).length > 0 && <pre>{JSON.stringify(others, null, 2)}</pre>}
            </li>
          );
        })}
      </ol>
      <Button icon={Copy} tone="outline" onClick={() => copy(JSON.stringify(messages, null, 2))}>
        {t("Copy as JSON")}
      </Button>
    </>
  );
}
