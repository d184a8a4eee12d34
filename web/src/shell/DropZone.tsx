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
    on("drop", async (event) => {
      setHovering(false);
      const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
      upload((await Promise.all(items.map(filesIn))).flat());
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

async function filesIn(item: DataTransferItem): Promise<File[]> {
  const entry = item.webkitGetAsEntry();
  return entry ? walk(entry) : [item.getAsFile() as File];
}

/** A file, or those in a folder, named by their paths. Hidden ones are left out. */
async function walk(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (!batch.length) return files;
    for (const child of batch) if (!child.name.startsWith(".")) files.push(...(await walk(child)));
  }
}
