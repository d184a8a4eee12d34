import { Folder, X } from "lucide-react";
import { t } from "../i18n";
import { useUploads } from "../state/uploads";
import { Button, IconButton } from "../ui/Button";
import { chooseProject } from "./SessionList";
import { UploadRow } from "./UploadRow";

/** Progress for each file or folder, then what came in and what did not. */
export function Uploads() {
  const { uploads } = useUploads();
  if (!uploads.length) return null;
  const running = uploads.filter((upload) => upload.running);
  const chats = uploads.flatMap(({ sent }) => sent.flatMap(({ report }) => report?.sessions ?? []));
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
          <UploadRow key={upload.key} upload={upload} />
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
