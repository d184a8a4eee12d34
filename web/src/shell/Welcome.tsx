import { Plus } from "lucide-react";
import { t } from "../i18n";
import { createSession, sessionInAddress, useSessions } from "../state/sessions";
import { Button } from "../ui/Button";

/** Shown while a session loads, and when there is none. */
export function Welcome() {
  const sessions = useSessions((state) => state.sessions);
  if (!sessions || sessionInAddress() || sessions.some((session) => !session.archived)) {
    return <span className="pulse loading" role="status" aria-label={t("Loading")} />;
  }
  return (
    <main className="welcome">
      <h2>{t("No conversations yet")}</h2>
      <p>{t("Start one, drop a chat export here, or point an OpenAI client at this address:")}</p>
      <code>{location.origin}/v1</code>
      <Button tone="primary" icon={Plus} onClick={() => createSession()}>
        {t("New conversation")}
      </Button>
    </main>
  );
}

export function SignIn() {
  return (
    <main className="welcome">
      <img src="/favicon.svg" alt="" width={48} height={48} />
      <h2>{t("Sign in to Moorline")}</h2>
      <p>{t("Open the link that “moorline serve” printed, or paste your access token.")}</p>
      <form action="/">
        <input name="token" type="password" aria-label={t("Access token")} required />
        <Button type="submit" tone="primary">
          {t("Sign in")}
        </Button>
      </form>
    </main>
  );
}
