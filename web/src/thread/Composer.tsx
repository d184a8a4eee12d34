import { ArrowUp, FilePlus, Paperclip, Signpost, Square, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { t } from "../i18n";
import { reason } from "../i18n/coded";
import { nameOf } from "../markdown/plain";
import { send, stop, useAnswers } from "../state/answers";
import { useCanvas } from "../state/canvas";
import { focusComposer, useDraft } from "../state/draft";
import { usePreview } from "../state/preview";
import { chooseFiles } from "../state/uploads";
import { Button, IconButton } from "../ui/Button";
import { isEnter } from "../ui/text";
import { BudgetBar, BudgetSlider } from "./Budget";

export function Composer() {
  const text = useDraft((draft) => draft.text);
  const focus = useCanvas((canvas) => canvas.focus);
  const running = useAnswers(({ [focus]: answer }) => (answer?.error ? undefined : answer?.id));
  const sending = useDraft((draft) => draft.sending);
  const canSend = text.trim() !== "" && !running && !sending;
  useEffect(() => {
    if (!useCanvas.getState().nodes.size) focusComposer();
  }, []);
  return (
    <div className="composer">
      {text ? <DriftOffer /> : <Suggestions />}
      {text && <Notes />}
      <BudgetBar />
      <div className="input">
        <Attachments />
        <textarea
          id="composer"
          rows={1}
          aria-label={t("Message")}
          placeholder={t("Type, and watch what lights up")}
          value={text}
          onChange={(event) => useDraft.setState({ text: event.target.value })}
          onKeyDown={(event) => {
            if (!isEnter(event)) return;
            event.preventDefault();
            if (canSend) send();
          }}
        />
        <footer>
          <IconButton icon={FilePlus} label={t("Add files")} onClick={() => chooseFiles()} />
          <IconButton icon={Signpost} label={t("New topic")} onClick={() => setTopic("new")} />
          <BudgetSlider />
          {running ? (
            <IconButton
              tone="primary"
              icon={Square}
              label={t("Stop")}
              onClick={() => stop(running)}
            />
          ) : (
            <IconButton
              tone="primary"
              icon={ArrowUp}
              label={t("Send")}
              disabled={!canSend}
              onClick={send}
            />
          )}
        </footer>
      </div>
    </div>
  );
}

function setTopic(topic: string | null) {
  useDraft.setState({ topic });
  focusComposer();
}

/** An offer, never a question: Enter sends the message whether or not it is taken. */
function DriftOffer() {
  const drift = usePreview((preview) => preview.context?.drift);
  const chosen = useDraft((draft) => draft.topic);
  const label = useCanvas((canvas) => canvas.labels[drift?.topic ?? ""]);
  if (chosen || !drift || drift.verdict === "stay") return null;
  const { topic } = drift;
  return (
    <div className="offer" role="status">
      <span>{t("A change of subject?")}</span>
      {drift.verdict === "back" && topic && (
        <Button tone="outline" onClick={() => setTopic(topic)}>
          <span>{t("Go back to “{topic}”", { topic: label ?? "" })}</span>
        </Button>
      )}
      <Button tone="outline" onClick={() => setTopic("new")}>
        {t("Start a new topic")}
      </Button>
    </div>
  );
}

/** What the engine wants known about this prompt, such as how much of a document it covers. */
function Notes() {
  const notes = usePreview((preview) => preview.context?.trace.note_reasons);
  return notes?.length ? <small role="status">{notes.map(reason).join(" ")}</small> : null;
}

function Suggestions() {
  const questions = useDraft((draft) => draft.tour?.questions);
  if (!questions) return null;
  const type = (text: string) => {
    useDraft.setState({ text });
    focusComposer();
  };
  return (
    <div className="offer">
      <span>{t("Try")}</span>
      {questions.map((question) => (
        <Button key={question} tone="outline" title={question} onClick={() => type(question)}>
          <span>{question}</span>
        </Button>
      ))}
    </div>
  );
}

function Attachments() {
  const links = useDraft((draft) => draft.links);
  const topic = useDraft((draft) => draft.topic);
  const nodes = useCanvas((canvas) => canvas.nodes);
  const label = useCanvas((canvas) => canvas.labels[topic ?? ""] ?? "");
  if (!topic && !links.length) return null;
  const detach = (id: string) => useDraft.setState({ links: links.filter((link) => link !== id) });
  return (
    <ul className="chips" aria-label={t("Sent with this message")}>
      {topic && (
        <Chip remove={() => setTopic(null)}>
          <Signpost />
          <span>{topic === "new" ? t("New topic") : t("Back to {topic}", { topic: label })}</span>
        </Chip>
      )}
      {links.map((id) => (
        <Chip key={id} remove={() => detach(id)}>
          <Paperclip />
          <span>{nameOf(nodes.get(id))}</span>
        </Chip>
      ))}
    </ul>
  );
}

function Chip({ remove, children }: { remove: () => void; children: ReactNode }) {
  return (
    <li className="chip">
      <div>{children}</div>
      <IconButton icon={X} label={t("Remove")} onClick={remove} />
    </li>
  );
}
