import { ArrowDown, ArrowDownToLine, ChevronsUp, GitBranch } from "lucide-react";
import { Fragment, useState } from "react";
import { type NodeBrief, ROOT } from "../api/types";
import { t } from "../i18n";
import { laneLabel, withTrunks } from "../map/lanes";
import { plain } from "../markdown/plain";
import { useAnswers } from "../state/answers";
import { pathOf, treeOf, useCanvas } from "../state/canvas";
import { followBranch, goToLatest, reveal } from "../state/navigation";
import { Button, IconButton } from "../ui/Button";
import { Message } from "./Message";
import { Pending } from "./Pending";
import { QuoteTools } from "./QuoteTools";
import { useStickToBottom } from "./useStickToBottom";

/** How many messages are drawn at first, and how many more at each request. */
const PAGE = 16;

/** The path to the focus, as an ordinary chat. */
export function Thread() {
  const path = useCanvas(pathOf);
  // Unfolded history stays put while the same thread grows.
  const [earliest, setEarliest] = useState<{ id?: string; depth: number }>({ depth: 0 });
  const recent = Math.max(0, (Math.floor(path.length / PAGE) - 1) * PAGE);
  const holds = earliest.id && path[earliest.depth]?.id === earliest.id;
  const start = holds ? Math.min(earliest.depth, recent) : recent;
  const question = path.findLast((node) => node.role === "user");
  const { scroller, away, toEnd } = useStickToBottom(question?.id ?? "");
  const showEarlier = () => {
    const depth = Math.max(0, start - 2 * PAGE);
    scroller.current?.scrollBy(0, 1); // Browsers hold the reader's place, except at the very top.
    setEarliest({ id: path[depth]?.id, depth });
  };
  const last = path.at(-1);
  return (
    <div className="thread">
      <Breadcrumb />
      <div ref={scroller} className="scroller" role="log" aria-label={t("Thread")}>
        <div className="messages">
          {start > 0 && (
            <Button className="earlier" icon={ChevronsUp} onClick={showEarlier}>
              {t("{n} earlier message|{n} earlier messages", { n: start })}
            </Button>
          )}
          {path.slice(start).map((node) => (
            <Fragment key={node.id}>
              {node.shift && <TopicDivider node={node} topic={node.shift.topic} />}
              <Message brief={node} />
            </Fragment>
          ))}
          {last ? <Pending last={last} /> : <p className="hint">{t("Ask anything to begin.")}</p>}
          <LaterMessages />
        </div>
      </div>
      {away && (
        <IconButton
          className="to-end floating"
          icon={ArrowDown}
          label={t("Scroll to the end")}
          onClick={toEnd}
        />
      )}
      <QuoteTools />
    </div>
  );
}

/** The topic and the branches that lead here. Each leads back to its own newest message. */
function Breadcrumb() {
  const tree = useCanvas(treeOf);
  const focus = useCanvas((canvas) => canvas.focus);
  const labels = useCanvas((canvas) => canvas.labels);
  const isLatest = useCanvas((canvas) => (canvas.session?.head ?? ROOT) === canvas.focus);
  const lanes = withTrunks(tree.laneOf.get(focus)).slice(-3);
  if (isLatest && lanes.length < 2) return null;
  return (
    <nav className="breadcrumb" aria-label={t("Branches")}>
      {lanes.map((lane) => (
        <Button
          key={lane.id}
          icon={lane.trunk && GitBranch}
          onClick={() => followBranch(lane.messages.at(-1)?.id ?? ROOT)}
        >
          <span>{plain(laneLabel(lane, labels))}</span>
        </Button>
      ))}
      {!isLatest && (
        <Button className="end" icon={ArrowDownToLine} onClick={goToLatest}>
          {t("Latest")}
        </Button>
      )}
    </nav>
  );
}

function TopicDivider({ node, topic }: { node: NodeBrief; topic: string }) {
  const label = useCanvas((canvas) => canvas.labels[topic] ?? "");
  return (
    <button type="button" className="divider" onClick={() => reveal(node.id)}>
      <span>{topic === node.id ? label : t("Back to {topic}", { topic: label })}</span>
    </button>
  );
}

function LaterMessages() {
  const tree = useCanvas(treeOf);
  const focus = useCanvas((canvas) => canvas.focus);
  const answering = useAnswers((answers) => Boolean(answers[focus]));
  if (answering || focus === ROOT || !tree.repliesTo(focus).length) return null;
  return (
    <p className="hint">
      {t("A message sent now starts a branch here.")}
      <Button tone="outline" onClick={() => followBranch(focus)}>
        {t("Show what followed")}
      </Button>
    </p>
  );
}
