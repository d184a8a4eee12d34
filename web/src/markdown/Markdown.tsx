import { lazy, memo, Suspense, useState } from "react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Guard } from "../ui/Guard";

export interface MarkdownProps {
  text: string;
  citations?: number[];
  onCite?: (citation: number) => void;
}

// Text past either limit is shown as it is: parsing it would freeze the page.
const LONGEST = 60_000;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){33}/m;

// The parser, KaTeX and the highlighter are most of the page's weight, so the map does not wait.
const Renderer = lazy(() => import("./Renderer"));

export const Markdown = memo((props: MarkdownProps) => {
  const verbatim = <Verbatim text={props.text} />;
  return (
    <div className="prose">
      {props.text.length > LONGEST || TOO_DEEP.test(props.text) ? (
        verbatim
      ) : (
        <Guard fallback={verbatim}>
          <Suspense fallback={verbatim}>
            <Renderer {...props} />
          </Suspense>
        </Guard>
      )}
    </div>
  );
});

function Verbatim({ text }: { text: string }) {
  const [shown, setShown] = useState(LONGEST);
  return (
    <>
      <p className="verbatim">{text.slice(0, shown)}</p>
      {text.length > shown && (
        <Button tone="outline" onClick={() => setShown(2 * shown)}>
          {t("Show more")}
        </Button>
      )}
    </>
  );
}
