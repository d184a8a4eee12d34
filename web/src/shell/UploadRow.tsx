import { CircleAlert, CircleCheck, CircleHelp, CircleMinus } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Excluded, FileReport } from "../api/types";
import { type Phrase, t } from "../i18n";
import { coded, translated } from "../i18n/coded";
import { useCanvas } from "../state/canvas";
import { reveal } from "../state/navigation";
import { goToSession } from "../state/sessions";
import { decline, replacedBy, settle, type Upload, undoReplacing } from "../state/uploads";
import { Button } from "../ui/Button";

const MOST_SKIPS_LISTED = 200;
const FEW_NAMES = 4;

const REASONS = {
  secret: "Left out, as it may hold keys or passwords|Left out, as they may hold keys or passwords",
  account: "Account details left out",
  export: "The rest of the export left out",
  hidden: "Hidden files left out",
  dependencies: "Dependencies and caches left out",
  generated: "Build products and lock files left out",
  media: "Media and binary files left out",
  link: "Links left out",
} satisfies Record<Excluded["reason"], Phrase>;

/** One file or folder: its progress, then what came in and what did not. */
export function UploadRow({ upload }: { upload: Upload }) {
  const { name, running, done, sent, undone } = upload;
  const reports = sent.flatMap(({ report }) => report ?? []);
  const session = reports.flatMap(({ sessions }) => sessions)[0];
  const added = reports.flatMap(({ nodes }) => nodes);
  const node = useCanvas(({ nodes }) => added.find((id) => nodes.has(id)));
  const errors = [upload.error, ...sent.map(({ error }) => error)].flatMap((error) => error ?? []);
  const skipped = sent.flatMap(({ report, error }) => (error || !report ? [] : report.skipped));
  const excluded = [...upload.excluded, ...reports.flatMap((report) => report.excluded)];
  const refused = reports.flatMap((report) => report.refused);
  const replaced = replacedBy(upload).map(({ file }) => file);
  const summary = summaryOf(reports);
  const cameIn = Boolean(summary || replaced.length || undone.length);
  const asking = refused.length > 0 && !upload.declined;
  const state = asking ? "asking" : errors.length ? "failed" : cameIn ? "done" : "empty";
  const Icon = { asking: CircleHelp, failed: CircleAlert, done: CircleCheck, empty: CircleMinus }[
    state
  ];
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (asking) row.current?.querySelector(".choice")?.scrollIntoView({ block: "nearest" });
  }, [asking]);
  return (
    <li ref={row} data-state={state}>
      <header>
        {!running && <Icon />}
        <b>{name}</b>
        {session ? (
          <Button onClick={() => goToSession(session)}>{t("Open")}</Button>
        ) : (
          node && <Button onClick={() => reveal(node)}>{t("Show")}</Button>
        )}
      </header>
      {running && <progress aria-label={name} value={done} />}
      {summary && <p>{summary}</p>}
      {!running && !sent.length && !excluded.length && !errors.length && (
        <p>{t("This folder is empty.")}</p>
      )}
      {upload.declined && (
        <p>
          {t("Not added. The earlier document stays|Not added. The earlier documents stay", {
            n: refused.length,
          })}
          <Names paths={refused} within={name} />
        </p>
      )}
      {asking && (
        <div className="choice">
          <p>
            {t(
              "A different file with this name is already here|{n} different files with these names are already here",
              { n: refused.length },
            )}
            <Names paths={refused} within={name} />
          </p>
          <Button tone="outline" disabled={running} onClick={() => settle(upload, "keep")}>
            {t("Keep both")}
          </Button>
          <Button tone="outline" disabled={running} onClick={() => settle(upload, "replace")}>
            {t("Replace")}
          </Button>
          <Button tone="outline" disabled={running} onClick={() => decline(upload)}>
            {t("Skip")}
          </Button>
        </div>
      )}
      {replaced.length > 0 && (
        <div className="choice">
          <p>
            {t("Replaced the earlier document|Replaced {n} earlier documents", {
              n: replaced.length,
            })}
            <Names paths={replaced} within={name} />
          </p>
          <Button tone="outline" disabled={running} onClick={() => undoReplacing(upload)}>
            {t("Undo")}
          </Button>
        </div>
      )}
      {undone.length > 0 && (
        <p>
          {t("The earlier document is back|{n} earlier documents are back", { n: undone.length })}
        </p>
      )}
      {Object.entries(REASONS).map(([reason, phrase]) => {
        const paths = excluded.filter((left) => left.reason === reason).map(({ path }) => path);
        return (
          paths.length > 0 && (
            <p key={reason}>
              {t(phrase, { n: paths.length })}
              <Names paths={paths} within={name} />
            </p>
          )
        );
      })}
      {reports
        .flatMap(({ warnings }) => warnings)
        .map((warning) => (
          <p key={warning}>{warning}</p>
        ))}
      {errors.slice(0, MOST_SKIPS_LISTED).map((error) => (
        <p key={error.text} role="alert">
          {translated(error)}
        </p>
      ))}
      {skipped.length > 0 && (
        <details>
          <summary>{t("{n} skipped", { n: skipped.length })}</summary>
          <pre>
            {skipped
              .slice(0, MOST_SKIPS_LISTED)
              .map((skip) => `${skip.item}: ${translated(coded(skip.reason, skip))}\n`)}
          </pre>
        </details>
      )}
    </li>
  );
}

/** Paths inside the row's folder or archive. A lone file is named by its row already. */
function Names({ paths, within }: { paths: string[]; within: string }) {
  const [all, setAll] = useState(false);
  const prefix = within.replace(/\/?$/, "/");
  const names = paths
    .filter((path) => path !== within)
    .map((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : path));
  if (!names.length) return null;
  const shown = all ? names : names.slice(0, FEW_NAMES);
  return (
    <span className="names">
      {shown.join(", ")}{" "}
      {shown.length < names.length && (
        <button type="button" onClick={() => setAll(true)}>
          {t("{n} more", { n: names.length - shown.length })}
        </button>
      )}
    </span>
  );
}

function summaryOf(reports: FileReport[]) {
  const total = (count: (report: FileReport) => number, phrase: Phrase) => {
    const n = reports.reduce((sum, report) => sum + count(report), 0);
    return n ? [t(phrase, { n })] : [];
  };
  return [
    ...total((report) => report.conversations, "{n} conversation|{n} conversations"),
    ...total((report) => report.messages, "{n} message|{n} messages"),
    ...total((report) => report.documents - report.replaced.length, "{n} document|{n} documents"),
    ...total((report) => report.unchanged, "{n} already here"),
  ].join(" · ");
}
