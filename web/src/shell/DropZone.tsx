import { Upload as UploadIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { t } from "../i18n";
import { upload } from "../state/uploads";

/** The whole window takes files. */
export function DropZone() {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event);
      };
      window.addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragover", () => setHovering(true));
    on("dragleave", (event) => setHovering(event.relatedTarget !== null));
    on("drop", (event) => {
      setHovering(false);
      const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
      upload(items.flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []));
    });
    return () => listening.abort();
  }, []);
  if (!hovering) return null;
  return (
    <div className="drop-zone">
      <UploadIcon />
      <h2>{t("Drop to add")}</h2>
      <p>{t("Documents join this canvas. Chat exports become conversations.")}</p>
    </div>
  );
}
