import { Ban, Check, History, LocateFixed, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Memory } from "../api/types";
import { formatTime, type Phrase, t } from "../i18n";
import { nameOf } from "../markdown/plain";
import { refresh, sessionId, useCanvas } from "../state/canvas";
import { inquire } from "../state/dialogs";
import { acceptMemory, addMemory, correctMemory, rejectMemory } from "../state/memories";
import { reveal } from "../state/navigation";
import { Button, IconButton } from "../ui/Button";
import { useFetched } from "../ui/useFetched";

const SECTIONS = [
  { type: "task", layer: "task", title: "Task", empty: "No task is set." },
  { type: "fact", layer: "facts", title: "Facts", empty: "Nothing has been noted yet." },
  {
    type: "summary",
    layer: "summary",
    title: "Summary",
    empty: "It is written as turns leave the window.",
  },
] as const;

const STATUSES: Record<string, Phrase> = {
  uncertain: "Unsure",
  rejected: "Rejected",
  ended: "Ended",
};

/** What the engine remembers at the focus. */
export function MemoryPanel() {
  const version = useCanvas((canvas) => canvas.session?.version);
  const focus = useCanvas((canvas) => canvas.focus);
  const memories = useFetched(() => memoriesAt(focus), [version, focus]);
  const replacedBy = Map.groupBy(memories ?? [], (memory) => memory.superseded_by);
  return (
    <div className="scroller memories">
      {memories &&
        SECTIONS.map(({ type, layer, title, empty }) => {
          const current = memories.filter((each) => each.type === type && !each.superseded_by);
          return (
            <section key={type} className="group" data-layer={layer} aria-label={t(title)}>
              <h3>
                {t(title)}
                {type !== "summary" && (
                  <Button className="end" icon={Plus} onClick={() => add(type)}>
                    {type === "task" ? t("Set the task") : t("Add a fact")}
                  </Button>
                )}
              </h3>
              {!current.length && <small>{t(empty)}</small>}
              {current.map((memory) => (
                <Entry key={memory.id} memory={memory} history={historyOf(memory, replacedBy)} />
              ))}
            </section>
          );
        })}
    </div>
  );
}

async function memoriesAt(focus: string, cursor = 0): Promise<Memory[]> {
  const { items, next } = await api.memories(sessionId(), focus, cursor);
  return next ? [...items, ...(await memoriesAt(focus, Number(next)))] : items;
}

/** The values that a memory replaced, newest first. */
function historyOf(memory: Memory, replacedBy: Map<string | null, Memory[]>): Memory[] {
  const found = new Set(replacedBy.get(memory.id));
  for (const older of found) for (const oldest of replacedBy.get(older.id) ?? []) found.add(oldest);
  return [...found].filter(({ status }) => status !== "ended");
}

const add = (type: "task" | "fact") =>
  inquire({
    title: type === "task" ? t("Set the task") : t("Add a fact"),
    label: t("Text"),
    action: t("Save"),
    required: true,
    answer: (text) => addMemory({ type, text }),
  });

function Entry({ memory, history }: { memory: Memory; history: Memory[] }) {
  const { status, text } = memory;
  const [whole, setWhole] = useState(false);
  const edit = () =>
    inquire({
      title: t("Edit this memory"),
      label: t("Text"),
      action: t("Save"),
      value: text,
      required: true,
      answer: (edited) => correctMemory(memory, edited),
    });
  const forget = () =>
    inquire({
      title: t("Delete this memory?"),
      warning: t("“{text}” will be erased for good.", { text }),
      action: t("Delete"),
      answer: () => api.deleteMemory(sessionId(), memory.id).then(refresh),
    });
  return (
    <article className="memory" data-status={status}>
      <p>{text}</p>
      {history.length > 0 && (
        <ul aria-label={t("Earlier values")}>
          {history.slice(0, whole ? undefined : 1).map((older) => (
            <li key={older.id}>
              <del>{older.text}</del>
              <small>{formatTime(older.at)}</small>
              <Origin memory={older} />
            </li>
          ))}
        </ul>
      )}
      <footer>
        {STATUSES[status] && <span className="mark">{t(STATUSES[status])}</span>}
        <Origin memory={memory} />
        {!whole && history.length > 1 && (
          <Button icon={History} onClick={() => setWhole(true)}>
            {t("{n} more", { n: history.length - 1 })}
          </Button>
        )}
        <IconButton className="end" icon={Pencil} label={t("Edit")} onClick={edit} />
        {(status === "uncertain" || status === "rejected") && (
          <IconButton icon={Check} label={t("Accept")} onClick={() => acceptMemory(memory)} />
        )}
        {status !== "rejected" && (
          <IconButton icon={Ban} label={t("Reject")} onClick={() => rejectMemory(memory)} />
        )}
        <IconButton icon={Trash2} label={t("Delete")} onClick={forget} />
      </footer>
    </article>
  );
}

function Origin({ memory }: { memory: Memory }) {
  const [id] = memory.sources;
  const source = useCanvas((canvas) => canvas.nodes.get(id ?? ""));
  if (!id) return <small>{t("Written by you")}</small>;
  return (
    <Button icon={LocateFixed} title={memory.quote || nameOf(source)} onClick={() => reveal(id)}>
      {t("Source")}
    </Button>
  );
}
