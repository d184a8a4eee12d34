import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & {
  icon?: LucideIcon;
  tone?: "primary" | "outline" | "danger";
};

export function Button({ icon: Icon, tone, className = "", children, ...rest }: Props) {
  return (
    <button type="button" className={`button ${className}`} data-tone={tone} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** An icon always has a name, for the pointer and for screen readers. */
export function IconButton({ label, className = "", ...rest }: Props & { label: string }) {
  return <Button className={`icon ${className}`} aria-label={label} title={label} {...rest} />;
}
