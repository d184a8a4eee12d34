import { Download } from "lucide-react";
import { api } from "../api/client";
import type { ExportQuery } from "../api/types";
import { t } from "../i18n";
import { useCanvas } from "../state/canvas";
import { notify } from "../state/notices";
import { Menu } from "../ui/Menu";

async function download(session: string, query: ExportQuery) {
  const { data, response } = await api.exportFile(session, query);
  const name = response.headers.get("Content-Disposition")?.match(/filename\*=utf-8''(.+)/i)?.[1];
  const href = URL.createObjectURL(data as Blob);
  const link = { href, download: decodeURIComponent(name ?? "") };
  Object.assign(document.createElement("a"), link).click();
  URL.revokeObjectURL(href);
  const masked = Number(response.headers.get("X-Moorline-Masked"));
  if (!masked) return;
  notify({
    text: t("{n} sensitive value is masked.|{n} sensitive values are masked.", { n: masked }),
    action: {
      label: t("Export in clear"),
      run: () => download(session, { ...query, reveal: true }),
    },
  });
}

export function ExportMenu({ session }: { session: string }) {
  const focus = useCanvas((canvas) => canvas.focus);
  const item = (label: string, query: ExportQuery) => ({
    label,
    run: () => download(session, query),
  });
  return (
    <Menu
      icon={Download}
      label={t("Export")}
      items={[
        t("This thread"),
        item("Markdown", { format: "markdown", focus }),
        item(t("OpenAI messages"), { format: "openai", focus }),
        t("The whole canvas"),
        item(t("Moorline JSON (lossless)"), { format: "moorline" }),
        item("JSON Canvas (Obsidian)", { format: "canvas" }),
        item(t("Markdown, every branch"), { format: "markdown" }),
        item(t("OpenAI messages, every branch"), { format: "openai" }),
      ]}
    />
  );
}
