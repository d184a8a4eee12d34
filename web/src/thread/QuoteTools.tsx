import { Highlighter, Quote } from "lucide-react";
import { type PointerEvent, useEffect, useState } from "react";
import { t } from "../i18n";
import { focusComposer, useDraft } from "../state/draft";
import { addNode } from "../state/edits";
import { reveal } from "../state/navigation";
import { Button } from "../ui/Button";

interface Passage {
  text: string;
  message: string;
  rect: DOMRect;
}

function selectedPassage(): Passage | null {
  const selection = getSelection();
  const text = selection?.toString().trim();
  const article = selection?.anchorNode?.parentElement?.closest<HTMLElement>("[data-message]");
  const message = article?.dataset.message;
  if (!selection || !text || !message || article.querySelector("textarea")) return null;
  return { text, message, rect: selection.getRangeAt(0).getBoundingClientRect() };
}

/** Offers to quote the selected words in the next message, or to keep them as a note. */
export function QuoteTools() {
  const [passage, setPassage] = useState<Passage | null>(null);
  useEffect(() => {
    const update = () => setPassage(selectedPassage());
    document.addEventListener("selectionchange", update);
    document.addEventListener("scroll", update, true);
    return () => {
      document.removeEventListener("selectionchange", update);
      document.removeEventListener("scroll", update, true);
    };
  }, []);
  if (!passage) return null;
  const { text, message, rect } = passage;
  const quote = () => {
    useDraft.setState((draft) => ({ text: `${text.replace(/^/gm, "> ")}\n\n${draft.text}` }));
    getSelection()?.removeAllRanges();
    focusComposer();
  };
  const keep = async () => {
    getSelection()?.removeAllRanges();
    const links = [{ target: message, relation: "references" as const }];
    reveal(await addNode({ kind: "note", content: text, links }));
  };
  const keepSelection = (event: PointerEvent) => event.preventDefault();
  const style = { top: Math.max(56, rect.top - 42), left: Math.min(rect.left, innerWidth - 250) };
  return (
    <div className="quote-tools floating" style={style} onPointerDown={keepSelection}>
      <Button icon={Quote} onClick={quote}>
        {t("Quote")}
      </Button>
      <Button icon={Highlighter} onClick={keep}>
        {t("Keep as a note")}
      </Button>
    </div>
  );
}
