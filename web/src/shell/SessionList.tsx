import { Archive, Ellipsis, Folder, FolderOpen, Library, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Session } from "../api/types";
import { formatTime, t } from "../i18n";
import { useCanvas } from "../state/canvas";
import { inquire } from "../state/dialogs";
import {
  createSession,
  deleteSession,
  listMoreSessions,
  projectsOf,
  titleOf,
  updateSessions,
  useSessions,
} from "../state/sessions";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { parseTags } from "../ui/text";

/** A project with more sessions than this starts out folded. */
const FEW = 5;

export function SessionList() {
  const { sessions, more } = useSessions();
  const active = sessions?.filter((session) => !session.archived) ?? [];
  const archived = sessions?.filter((session) => session.archived) ?? [];
  const inProject = (project: string) => active.filter((session) => session.project === project);
  return (
    <>
      <Button className="new-session" tone="outline" icon={Plus} onClick={() => createSession()}>
        {t("New conversation")}
      </Button>
      {projectsOf(active).map((project) => (
        <Project key={project} project={project} sessions={inProject(project)} />
      ))}
      <Rows sessions={inProject("")} />
      {archived.length > 0 && (
        <details>
          <summary>{t("Archived ({n})", { n: archived.length })}</summary>
          <Rows sessions={archived} />
        </details>
      )}
      {more && <Button onClick={listMoreSessions}>{t("Show older")}</Button>}
    </>
  );
}

function Project({ project, sessions }: { project: string; sessions: Session[] }) {
  const holdsOpen = useCanvas((canvas) => canvas.session?.project === project);
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? (holdsOpen || sessions.length <= FEW);
  return (
    <section aria-label={project}>
      <header>
        <Button
          icon={open ? FolderOpen : Folder}
          aria-expanded={open}
          onClick={() => setChosen(!open)}
        >
          <span>{project}</span>
        </Button>
        <IconButton
          icon={Plus}
          label={t("New conversation in {project}", { project })}
          onClick={() => createSession(project)}
        />
      </header>
      {open && <Rows sessions={sessions} />}
    </section>
  );
}

function Rows({ sessions }: { sessions: Session[] }) {
  const open = useCanvas((canvas) => canvas.session?.id);
  return (
    <ul className="rows">
      {sessions.map((session) => (
        <li key={session.id} aria-current={session.id === open}>
          <a href={`#${session.id}`} title={`${titleOf(session)}\n${formatTime(session.active)}`}>
            <span>{titleOf(session)}</span>
            {session.user && <small>{session.user}</small>}
          </a>
          <Menu iconOnly icon={Ellipsis} label={t("More")} items={actionsFor(session)} />
        </li>
      ))}
    </ul>
  );
}

export const renameSession = (session: Session) =>
  inquire({
    title: t("Rename"),
    label: t("Name"),
    action: t("Save"),
    value: session.title,
    answer: (title) => updateSessions([session.id], { title }),
  });

export const chooseProject = (ids: string[], value = "") =>
  inquire({
    title: t("Move to a project"),
    warning: t("Conversations in one project can recall each other’s messages."),
    label: t("Project"),
    action: t("Save"),
    value,
    options: projectsOf(useSessions.getState().sessions),
    answer: (project) => updateSessions(ids, { project }),
  });

async function chooseKnowledge(session: Session) {
  const { items } = await api.knowledge();
  inquire({
    title: t("Knowledge bases"),
    warning: t("Documents in these are searched for every message."),
    label: t("Names, separated by commas"),
    action: t("Save"),
    value: session.knowledge.join(", "),
    options: items.map((base) => base.name),
    answer: (names) => updateSessions([session.id], { knowledge: parseTags(names) }),
  });
}

function actionsFor(session: Session) {
  const { id, archived, project } = session;
  const confirmDelete = () =>
    inquire({
      title: t("Delete this conversation?"),
      warning: t("“{title}” and all it holds will be erased for good.", {
        title: titleOf(session),
      }),
      action: t("Delete"),
      answer: () => deleteSession(id),
    });
  return [
    { icon: Pencil, label: t("Rename"), run: () => renameSession(session) },
    { icon: Folder, label: t("Move to a project"), run: () => chooseProject([id], project) },
    { icon: Library, label: t("Knowledge bases"), run: () => chooseKnowledge(session) },
    {
      icon: Archive,
      label: archived ? t("Unarchive") : t("Archive"),
      run: () => updateSessions([id], { archived: !archived }),
    },
    { icon: Trash2, label: t("Delete"), danger: true, run: confirmDelete },
  ];
}
