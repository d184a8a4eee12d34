import { X } from "lucide-react";
import { type FormEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { t } from "../i18n";
import { closeDialog, useDialog } from "../state/dialogs";
import { messageOf } from "../state/notices";
import { Button, IconButton } from "./Button";

interface Props {
  title: string;
  wide?: boolean;
  children: ReactNode;
}

export function Modal({ title, wide, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("[data-first], [type=submit]")?.focus();
  }, []);
  return (
    <dialog
      ref={dialog}
      className="floating"
      aria-label={title}
      data-wide={wide}
      onClose={closeDialog}
    >
      <header>
        <h2>{title}</h2>
        <IconButton icon={X} label={t("Close")} onClick={() => dialog.current?.close()} />
      </header>
      {children}
    </dialog>
  );
}

interface FormProps extends Props {
  action: string;
  submit: () => unknown;
  disabled?: boolean;
  extra?: ReactNode;
}

/** A dialog that closes once `submit` has succeeded. If it fails, what was typed is kept. */
export function FormModal({ action, submit, disabled, extra, children, ...modal }: FormProps) {
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  const onSubmit = async (event: FormEvent) => {
    event.preventDefault();
    if (disabled || busy) return; // Ctrl+Enter submits past a disabled button.
    const { dialog } = useDialog.getState();
    setBusy(true);
    try {
      await submit();
      if (useDialog.getState().dialog === dialog) closeDialog();
    } catch (failure) {
      setError(messageOf(failure));
      setBusy(false);
    }
  };
  return (
    <Modal {...modal}>
      <form onSubmit={onSubmit}>
        {children}
        {error && (
          <p className="callout" data-tone="danger" role="alert">
            {error}
          </p>
        )}
        <footer>
          {extra}
          <Button className="end" onClick={closeDialog}>
            {t("Cancel")}
          </Button>
          <Button type="submit" tone="primary" disabled={disabled || busy}>
            {action}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}
