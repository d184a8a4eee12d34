import { CircleStop, FileText, History, Scissors, TriangleAlert } from "lucide-react";
import { useCallback, useMemo } from "react";
import { ApiError, api } from "../api/client";
import type { Node, NodeBrief, TraceItem } from "../api/types";
import { type Phrase, t } from "../i18n";
import { CITATION } from "../markdown/citations";
import { Markdown } from "../markdown/Markdown";
import { useItemName } from "../panel/useItemName";
import { regenerate } from "../state/answers";
import { sessionId } from "../state/canvas";
import { openSource } from "../state/navigation";
import { Button } from "../ui/Button";
import { useFetched } from "../ui/useFetched";

const HAZARDS: Record<string, Phrase> = {
  sql_drop: "Drops a database object",
  sql_truncate: "Empties a table",
  sql_delete_all: "Deletes every row",
  sql_update_all: "Updates every row",
  shell_remove: "Removes files for good",
  shell_download: "Runs a download in a shell",
  shell_wipe: "Overwrites a disk",
};

/** A reply's text, with its sources and whatever a reader should know before trusting it. */
export function Answer({ brief, node }: { brief: NodeBrief; node: Node }) {
  const cited = useMemo(
    () => [...node.content.matchAll(CITATION)].flatMap(([, list = ""]) => list.split(/[,，]/)),
    [node.content],
  );
  const prompt = useFetched(
    () => (cited.length ? api.prompt(sessionId(), node.id).catch(ApiError.ignore(404)) : null),
    [node.id, cited],
  );
  const sources = useMemo(() => {
    const numbers = cited.map(Number);
    return prompt?.trace.items.filter(({ citation }) => numbers.includes(citation ?? NaN)) ?? [];
  }, [prompt, cited]);
  const citations = useMemo(() => sources.map((item) => item.citation as number), [sources]);
  const onCite = useCallback(
    (number: number) => openSource(sources[citations.indexOf(number)] as TraceItem),
    [sources, citations],
  );
  const hazards = (node.metadata.hazards ?? []) as { kind: string; snippet: string }[];
  return (
    <>
      <Markdown text={node.content} citations={citations} onCite={onCite} />
      {sources.length > 0 && (
        <ul className="chips" aria-label={t("Sources")}>
          {sources.map((item) => (
            <Source key={item.citation} item={item} />
          ))}
        </ul>
      )}
      {hazards.length > 0 && (
        <div className="callout" data-tone="danger" role="note">
          <TriangleAlert />
          <div>
            <b>{t("Check before you run this")}</b>
            {hazards.map(({ kind, snippet }) => (
              <p key={kind + snippet}>
                {HAZARDS[kind] ? t(HAZARDS[kind]) : kind} <code>{snippet}</code>
              </p>
            ))}
          </div>
        </div>
      )}
      {Boolean(node.metadata.truncated) && (
        <p className="callout" data-tone="warning">
          <Scissors />
          {t(
            "The model server read only part of the prompt. Lower the budget, or widen its window.",
          )}
        </p>
      )}
      {brief.partial && (
        <p className="callout">
          <CircleStop />
          {t("Stopped before the end.")}
        </p>
      )}
      {brief.stale && (
        <p className="callout" data-tone="warning">
          <History />
          <span>{t("Stale: something it was given has since changed.")}</span>
          <Button tone="outline" onClick={() => regenerate(node.id)}>
            {t("Answer again")}
          </Button>
        </p>
      )}
    </>
  );
}

function Source({ item }: { item: TraceItem }) {
  const name = useItemName(item);
  return (
    <li className="chip">
      <button type="button" onClick={() => openSource(item)}>
        <b>{item.citation}</b>
        <FileText />
        <span>{name}</span>
      </button>
    </li>
  );
}
