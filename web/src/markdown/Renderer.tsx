import "katex/dist/katex.min.css";
import { Copy, ImageOff } from "lucide-react";
import { type ComponentProps, useRef } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import rehypeHighlight from "rehype-highlight";
import rehypeKatex from "rehype-katex";
import remarkCjkFriendly from "remark-cjk-friendly";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";
import { copy } from "../ui/text";
import { remarkCitations } from "./citations";
import type { MarkdownProps } from "./Markdown";
import { normaliseMaths } from "./maths";

const REMARK: Options["remarkPlugins"] = [
  [remarkGfm, { singleTilde: false }],
  remarkCjkFriendly,
  [remarkMath, { singleDollarTextMath: false }],
];
const REHYPE: Options["rehypePlugins"] = [
  [rehypeKatex, { strict: false, maxSize: 20 }],
  rehypeHighlight,
];

// Raw HTML is shown as text, and an image is only ever a link, so nothing here runs or loads.
const COMPONENTS: Components = {
  a: ({ href, children, ...rest }) => {
    // The address's fragment names the session, so a footnote's mark is no link.
    if (href?.startsWith("#")) return "data-footnote-backref" in rest ? null : children;
    // Nor does a relative address lead anywhere, and `f[0](x)` was never meant as one.
    if (href && !/^\w+:/.test(href))
      return (
        <>
          [{children}]({decodeURI(href)})
        </>
      );
    return (
      <a href={href || undefined} target="_blank" rel="noreferrer noopener">
        {children}
      </a>
    );
  },
  img: ({ src, alt }) => (
    <a href={src || undefined} title={src} target="_blank" rel="noreferrer noopener">
      <ImageOff /> {alt || t("Image")}
    </a>
  ),
  table: ({ children }) => (
    <div className="table">
      <table>{children}</table>
    </div>
  ),
  pre: CodeBlock,
};

function CodeBlock({ children }: ComponentProps<"pre">) {
  const block = useRef<HTMLPreElement>(null);
  return (
    <div className="code">
      <pre ref={block}>{children}</pre>
      <IconButton
        icon={Copy}
        label={t("Copy the code")}
        onClick={() => copy(block.current?.textContent ?? "")}
      />
    </div>
  );
}

export default function Renderer({ text, citations = [], onCite }: MarkdownProps) {
  const cite: Components["cite"] = ({ children }) => (
    <button
      type="button"
      className="citation"
      aria-label={t("Source {n}", { n: Number(children) })}
      onClick={() => onCite?.(Number(children))}
    >
      {children}
    </button>
  );
  return (
    <ReactMarkdown
      remarkPlugins={[...(REMARK ?? []), [remarkCitations, citations]]}
      rehypePlugins={REHYPE}
      remarkRehypeOptions={{ footnoteLabel: t("Footnotes") }}
      components={{ ...COMPONENTS, cite }}
    >
      {normaliseMaths(text)}
    </ReactMarkdown>
  );
}
