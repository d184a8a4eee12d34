import { memo } from "react";
import type { Node, NodeBrief } from "../api/types";
import { formatTime, t } from "../i18n";
import { roleName } from "../i18n/names";
import { Markdown } from "../markdown/Markdown";
import { useAnswers } from "../state/answers";
import { useContent } from "../state/contents";
import { lightsOf, usePreview } from "../state/preview";
import { Guard } from "../ui/Guard";
import { Answer } from "./Answer";
import { MessageActions, Versions } from "./MessageActions";
import { MessageEditor, useEditing } from "./MessageEditor";

export const Message = memo(({ brief }: { brief: NodeBrief }) => {
  const node = useContent(brief);
  const light = usePreview((preview) => lightsOf(preview).get(brief.id));
  const editing = useEditing((edits) => edits[brief.id]);
  if (brief.deleted) {
    return (
      <p className="hint">
        {t("Deleted message")} <Versions node={brief} />
      </p>
    );
  }
  return (
    <article
      className="message"
      aria-label={roleName(brief.role)}
      data-message={brief.id}
      data-role={brief.role}
      data-state={brief.state}
      data-layer={light}
    >
      {editing ? (
        <MessageEditor {...editing} />
      ) : (
        <>
          {node ? (
            <Guard fallback={<p className="body verbatim">{node.content}</p>}>
              <Body brief={brief} node={node} />
            </Guard>
          ) : (
            <StandIn brief={brief} />
          )}
          <MessageActions brief={brief} node={node} />
        </>
      )}
    </article>
  );
});

/** Until its text is fetched. An answer that has just streamed keeps its height meanwhile. */
function StandIn({ brief }: { brief: NodeBrief }) {
  const streamed = useAnswers((answers) => answers[brief.parent ?? ""]?.text);
  return streamed ? <Markdown text={streamed} /> : <p className="body">{brief.preview}</p>;
}

/** The parts of an OpenAI message that are not its text. */
interface Extras {
  name?: unknown;
  content?: string | { type?: string; text?: string }[] | null;
  reasoning_content?: unknown;
  tool_calls?: { function?: { name?: string; arguments?: unknown } }[];
}

function Body({ brief, node }: { brief: NodeBrief; node: Node }) {
  const { name, content, reasoning_content: reasoning, tool_calls: calls } = node.message as Extras;
  const media = Array.isArray(content) ? content.filter((part) => part.text === undefined) : [];
  if (node.role !== "user" && node.role !== "assistant") {
    return <Folded summary={roleName(node.role)} text={node.content} />;
  }
  return (
    <div className="body" title={node.role === "user" ? formatTime(node.at) : undefined}>
      {typeof name === "string" && <small>{name}</small>}
      {typeof reasoning === "string" && reasoning && (
        <Folded summary={t("Reasoning")} text={reasoning} />
      )}
      {node.role === "user" ? (
        <Markdown text={node.content} />
      ) : (
        <Answer brief={brief} node={node} />
      )}
      {node.locked && (
        <p className="callout" data-tone="warning">
          {t("Some values here are sealed, and their key is missing. Run “moorline doctor”.")}
        </p>
      )}
      {media.length > 0 && (
        <small>{t("{n} attachment|{n} attachments", { n: media.length })}</small>
      )}
      {calls?.map((call) => (
        <Folded
          key={calls.indexOf(call)}
          summary={t("Calls {tool}", { tool: String(call.function?.name ?? "") })}
          text={String(call.function?.arguments ?? "")}
        />
      ))}
    </div>
  );
}

function Folded({ summary, text }: { summary: string; text: string }) {
  return (
    <details className="folded">
      <summary>
        <b>{summary}</b> {text.slice(0, 160)}
      </summary>
      <pre>{text}</pre>
    </details>
  );
}
