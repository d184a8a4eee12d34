import { RefreshCw } from "lucide-react";
import { useDeferredValue } from "react";
import type { NodeBrief } from "../api/types";
import { t } from "../i18n";
import { translated } from "../i18n/coded";
import { Markdown } from "../markdown/Markdown";
import { regenerate, useAnswers } from "../state/answers";
import { Button } from "../ui/Button";

/** What follows the last message: an answer arriving, the reason it did not, or an offer of one. */
export function Pending({ last }: { last: NodeBrief }) {
  const answer = useAnswers((answers) => answers[last.id]);
  const text = useDeferredValue(answer?.text ?? "");
  if (answer && !answer.error) {
    return (
      <article className="message" data-role="assistant" aria-busy="true">
        <Markdown text={text} />
        <span className="pulse" role="status" aria-label={t("Answering")} />
      </article>
    );
  }
  if (last.role !== "user" || last.deleted) return null;
  return (
    <div className={answer ? "callout" : "hint"} data-tone="danger" role="status">
      <span>{answer?.error && translated(answer.error)}</span>
      <Button tone="outline" icon={RefreshCw} onClick={() => regenerate(last.id)}>
        {answer ? t("Try again") : t("Get an answer")}
      </Button>
    </div>
  );
}
