import { CircleAlert, CircleCheck, Folder, X } from "lucide-react";
import type { FileReport } from "../api/types";
import { t } from "../i18n";
import { useCanvas } from "../state/canvas";
import { reveal } from "../state/navigation";
import { goToSession } from "../state/sessions";
import { type Upload, useUploads } from "../state/uploads";
import { Button, IconButton } from "../ui/Button";
import { chooseProject } from "./SessionList";

const MOST_SKIPS_LISTED = 200;

/** Progress for each file, then what came in and what did not. */
export function Uploads() {
  const { uploads } = useUploads();
  if (!uploads.length) return null;
  const running = uploads.filter(({ report, error }) => !report && !error);
  const chats = uploads.flatMap(({ report }) => (report?.conversations ? report.sessions : []));
  return (
    <section className="uploads floating" aria-label={t("Files")}>
      <header>
        <h2>
          {running.length
            ? t("Adding {n} file…|Adding {n} files…", { n: running.length })
            : t("Files")}
        </h2>
        <IconButton
          icon={X}
          label={t("Dismiss")}
          onClick={() => useUploads.setState({ uploads: running })}
        />
      </header>
      <ul>
        {uploads.map((upload) => (
          <Row key={upload.key} upload={upload} />
        ))}
      </ul>
      {chats.length > 0 && !running.length && (
        <footer>
          <span>{t("Put these chats in a project, and new ones there can recall them.")}</span>
          <Button tone="outline" icon={Folder} onClick={() => chooseProject(chats)}>
            {t("Choose a project")}
          </Button>
        </footer>
      )}
    </section>
  );
}

function Row({ upload: { name, done, total, report, error } }: { upload: Upload }) {
  const session = report?.conversations && report.sessions[0];
  const node = useCanvas(({ nodes }) => report?.nodes.find((id) => nodes.has(id)));
  return (
    <li data-failed={Boolean(error)}>
      <header>
        {error ? <CircleAlert /> : report && <CircleCheck />}
        <b>{name}</b>
        {session ? (
          <Button onClick={() => goToSession(session)}>{t("Open")}</Button>
        ) : (
          node && <Button onClick={() => reveal(node)}>{t("Show")}</Button>
        )}
      </header>
      {!report && !error && (
        <progress aria-label={name} value={total ? done : undefined} max={total ?? undefined} />
      )}
      {report && <p>{summaryOf(report)}</p>}
      {report?.warnings.map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
      {error && <p role="alert">{error}</p>}
      {report && report.skipped.length > 0 && (
        <details>
          <summary>{t("{n} skipped", { n: report.skipped.length })}</summary>
          <pre>
            {report.skipped
              .slice(0, MOST_SKIPS_LISTED)
              .map(({ item, reason }) => `${item}: ${reason}\n`)}
          </pre>
        </details>
      )}
    </li>
  );
}

function summaryOf({ conversations, messages, documents, unchanged }: FileReport) {
  const parts = [
    conversations && t("{n} conversation|{n} conversations", { n: conversations }),
    messages && t("{n} message|{n} messages", { n: messages }),
    documents && t("{n} document|{n} documents", { n: documents }),
    unchanged && t("{n} already here", { n: unchanged }),
  ];
  return parts.filter(Boolean).join(" · ");
}
