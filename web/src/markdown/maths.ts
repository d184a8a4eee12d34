const CODE = /(`{3,}|~{3,})[\s\S]*?(?:\1|$)|(``?).+?\2/;
const DISPLAY = /\$\$(?<dollars>[\s\S]{1,4000}?)\$\$|\\\[(?<brackets>[\s\S]{1,4000}?)\\\]/;
const PARENTHESES = /\\\((?<parentheses>.{1,1000}?)\\\)/;
/** Not if a number runs straight into words, as a price does. */
const OPENING = /(?<![\\\w$])\$(?!\d[\d.,]*(?: [a-z]{2}|[\u3000-\uffef]))/;
/** Pandoc's rule, which leaves "$5 and $10" alone: no space inside either dollar, no digit after. */
const INLINE = new RegExp(
  OPENING.source + /(?<inline>[^\s$](?:[^$`\n]{0,1000}[^\s$`\\])?)\$(?![\w$])/.source,
);
/** As in `x**2` and `a*b*c`, which Markdown would take for emphasis. */
const OPERATOR = /(?<=[\w)])(?<stars>\*\*(?=\d)|\*(?=[\w(]))/;
const PATTERN = new RegExp(
  [CODE, DISPLAY, PARENTHESES, INLINE, OPERATOR].map((pattern) => pattern.source).join("|"),
  "g",
);

/** Rewrites every spelling of maths as `$$…$$`, the only one that the parser is told to accept. */
export function normaliseMaths(text: string): string {
  return text.replace(PATTERN, (match: string, ...rest) => {
    const { dollars, brackets, parentheses, inline, stars } = rest.at(-1);
    if (stars) return stars.replaceAll("*", "\\*");
    const block: string | undefined = dollars ?? brackets;
    const formula: string | undefined = block ?? parentheses ?? inline;
    // An escaped `\[1\]` is a reference, not a formula.
    if (!formula || /^\d+$/.test(brackets ?? "")) return match;
    const start: number = rest.at(-3);
    const indent = text.slice(text.lastIndexOf("\n", start) + 1, start);
    const alone = /^ *$/.test(indent) && /^ *(\r?\n|$)/.test(text.slice(start + match.length));
    const body = formula.trim();
    return block && alone ? `$$\n${indent}${body}\n${indent}$$` : `$$${body}$$`;
  });
}
