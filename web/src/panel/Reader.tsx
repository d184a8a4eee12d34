import { Pencil } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { api } from "../api/client";
import type { Node, Span } from "../api/types";
import { formatTime, t } from "../i18n";
import { roleName } from "../i18n/names";
import { Markdown } from "../markdown/Markdown";
import { useCanvas } from "../state/canvas";
import { openDialog } from "../state/dialogs";
import { usePreview } from "../state/preview";
import { Button } from "../ui/Button";
import { RoleIcon } from "../ui/RoleIcon";
import { splitAt } from "../ui/text";
import { useFetched } from "../ui/useFetched";

/** Around a marked passage this many characters are shown, so that a huge file opens at once. */
const SURROUNDINGS = 20_000;

interface Props {
  session: string;
  node: string;
  spans?: Span[];
  /** Words to mark, when they were searched for. */
  find?: string;
}

/** One node in full: a note, a document, or the passage that an answer cited. */
export function Reader({ session, node: id, spans, find }: Props) {
  const brief = useCanvas((canvas) => canvas.nodes.get(id));
  const node = useFetched(() => api.node(session, id), [session, id, brief]);
  // Spans count code points, where JavaScript's strings count UTF-16 units.
  const points = useMemo(() => Array.from(node?.content ?? ""), [node]);
  const marked = useMemo(
    () => (find && node ? firstMatch(node.content, find) : spans),
    [node, find, spans],
  );
  if (!node) return <div className="scroller" />;
  return (
    <article className="scroller reader">
      <header>
        <RoleIcon role={node.role} />
        <h2>{node.title || roleName(node.role)}</h2>
        {brief && !brief.deleted && (
          <Button icon={Pencil} onClick={() => openDialog({ name: "edit", id })}>
            {t("Edit")}
          </Button>
        )}
      </header>
      <small>
        {[node.source, formatTime(node.at), t("{n} tokens", { n: node.tokens ?? 0 })]
          .concat(node.tags?.map((tag) => `#${tag}`) ?? [])
          .filter(Boolean)
          .join(" · ")}
      </small>
      {node.deleted ? (
        <p className="hint">{t("Deleted message")}</p>
      ) : (
        <Coverage id={id} length={points.length} />
      )}
      {marked?.length ? (
        <Marked points={points} spans={marked} />
      ) : (
        <Markdown text={node.kind === "code" ? fenced(node) : node.content} />
      )}
    </article>
  );
}

function firstMatch(text: string, words: string): Span[] {
  const [before, match] = splitAt(words, text);
  const start = Array.from(before).length;
  return match ? [[start, start + Array.from(match).length]] : [];
}

/** The fence is longer than any in the code, which therefore cannot close it. */
function fenced({ title, content }: Node) {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${title?.match(/\.(\w+)$/)?.[1] ?? ""}\n${content}\n${fence}`;
}

/** How much of this node the next message would carry, and which parts. */
function Coverage({ id, length }: { id: string; length: number }) {
  const trace = usePreview((preview) => preview.context?.trace);
  const items = trace?.items.filter((item) => item.included && item.node === id) ?? [];
  if (!items.length) return null;

  const spans = items.flatMap(({ spans }): Span[] => (spans?.length ? spans : [[0, length]]));
  const share = spans.reduce((sum, [start, end]) => sum + end - start, 0) / length;
  const percent = (part: number) => `${(100 * part) / length}%`;
  return (
    <div className="coverage" data-layer={items[0]?.layer}>
      {t("The next message carries {n}% of this.", { n: Math.min(100, Math.ceil(100 * share)) })}
      <div>
        {spans.map(([start, end]) => (
          <i key={start} style={{ left: percent(start), width: percent(end - start) }} />
        ))}
      </div>
    </div>
  );
}

function Marked({ points, spans }: { points: string[]; spans: Span[] }) {
  const element = useRef<HTMLParagraphElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: new spans bring a new first mark
  useEffect(() => {
    element.current?.querySelector("mark")?.scrollIntoView({ block: "start" });
  }, [spans]);

  const slice = (start: number, end: number) => points.slice(start, end).join("");
  const between = (start: number, end: number) =>
    end - start > 2 * SURROUNDINGS
      ? `${slice(start, start + SURROUNDINGS)}\n\n…\n\n${slice(end - SURROUNDINGS, end)}`
      : slice(start, end);
  const parts: ReactNode[] = [];
  let reached = 0;
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    parts.push(between(reached, start), <mark key={start}>{slice(start, end)}</mark>);
    reached = end;
  }
  return (
    <p ref={element} className="prose verbatim">
      {parts}
      {between(reached, points.length)}
    </p>
  );
}
