import { type ComponentProps, useId } from "react";

type Props = Omit<ComponentProps<"input">, "onChange"> & {
  label: string;
  options?: string[];
  onChange: (value: string) => void;
};

export function Field({ label, options, onChange, ...input }: Props) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        list={options && `${id}-options`}
        autoComplete="off"
        onChange={(event) => onChange(event.target.value)}
        {...input}
      />
      {options && (
        <datalist id={`${id}-options`}>
          {options.map((option) => (
            <option key={option} value={option} />
          ))}
        </datalist>
      )}
    </div>
  );
}
