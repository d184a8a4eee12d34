import { Check, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { Button, IconButton } from "./Button";

interface MenuItem {
  label: string;
  run: () => unknown;
  icon?: LucideIcon;
  checked?: boolean;
  danger?: boolean;
}

interface Props {
  icon: LucideIcon;
  label: string;
  iconOnly?: boolean;
  /** A string is a heading. */
  items: (MenuItem | string)[];
}

const MARGIN = 6;

export function Menu({ icon, label, iconOnly, items }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (!open || !button.current || !list.current) return;
    const { left, top, bottom } = button.current.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height, style } = list.current;
    const fitsBelow = bottom + height + 2 * MARGIN < innerHeight;
    style.left = `${Math.min(left, innerWidth - width - MARGIN)}px`;
    style.top = `${fitsBelow ? bottom + MARGIN : top - height - MARGIN}px`;
    list.current.querySelector("button")?.focus();
  }, [open]);
  const trigger = { ref: button, icon, popoverTarget: id, "aria-haspopup": "menu" } as const;
  return (
    <>
      {iconOnly ? <IconButton label={label} {...trigger} /> : <Button {...trigger}>{label}</Button>}
      <div
        id={id}
        ref={list}
        className="menu floating"
        role="menu"
        popover="auto"
        onToggle={(event) => setOpen(event.newState === "open")}
        onKeyDown={step}
      >
        {open &&
          items.map((item) =>
            typeof item === "string" ? (
              <h3 key={item}>{item}</h3>
            ) : (
              <Button
                key={`${items.indexOf(item)}`}
                role="menuitem"
                icon={item.icon}
                tone={item.danger ? "danger" : undefined}
                onClick={() => {
                  list.current?.hidePopover();
                  item.run();
                }}
              >
                {item.label}
                {item.checked && <Check className="end" />}
              </Button>
            ),
          )}
      </div>
    </>
  );
}

/** Moves through the element's buttons with the arrow keys. */
export function step(event: KeyboardEvent) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || event.nativeEvent.isComposing) return;
  event.preventDefault();
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("button, input")];
  stops.at((stops.indexOf(event.target as HTMLElement) + by) % stops.length)?.focus();
}
