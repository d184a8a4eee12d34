import { X } from "lucide-react";
import { t } from "../i18n";
import { dismiss, useNotices } from "../state/notices";
import { Button, IconButton } from "../ui/Button";
import { Uploads } from "./Uploads";

export function Notices() {
  const { notices } = useNotices();
  return (
    <div className="notices">
      {notices.map((notice) => (
        <div
          key={notice.text}
          className="notice floating"
          data-failed={notice.failed}
          role={notice.failed ? "alert" : "status"}
        >
          <span>{notice.text}</span>
          {notice.action && (
            <Button
              tone="outline"
              onClick={() => {
                dismiss(notice);
                notice.action?.run();
              }}
            >
              {notice.action.label}
            </Button>
          )}
          <IconButton icon={X} label={t("Dismiss")} onClick={() => dismiss(notice)} />
        </div>
      ))}
      <Uploads />
    </div>
  );
}
