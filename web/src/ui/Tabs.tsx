interface Props<Tab extends string> {
  tabs: Partial<Record<Tab, string>>;
  current: Tab;
  onChange: (tab: Tab) => void;
}

export function Tabs<Tab extends string>({ tabs, current, onChange }: Props<Tab>) {
  return (
    <div className="tabs" role="tablist">
      {(Object.keys(tabs) as Tab[]).map((tab) => (
        <button
          key={tab}
          type="button"
          role="tab"
          aria-selected={tab === current}
          onClick={() => onChange(tab)}
        >
          {tabs[tab]}
        </button>
      ))}
    </div>
  );
}
