"""Removes padding that costs tokens and says nothing. Code is left exactly as it is."""

import re

_SIGNS_OF_PADDING = ("\n\n\n", "\n\r\n\r\n", " \n", "  |", "|  ", "----")
_FENCE = re.compile(r"[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}|~{3,})")
_UNFENCED_CODE = re.compile(
    r"(?:\t| {2})\s*+(?![-*+] |\d+[.)] |\|)\S|.*[{};]\r?$|(?:def|class|import|from|#include) "
)
_RULE_CELL = re.compile(r"(:?)-{3,}(:?)")


def tidy(text: str) -> str:
    """Collapse blank runs, trailing spaces and table padding in the prose parts of Markdown."""
    if not any(sign in text for sign in _SIGNS_OF_PADDING):
        return text
    lines: list[str] = []
    prose: list[str] = []
    fence = ""
    for line in text.split("\n"):
        marker = _FENCE.match(line)
        if fence:
            lines.append(line)
            if marker and marker[1].startswith(fence) and not line[marker.end() :].strip():
                fence = ""
        elif marker:
            lines += [*_tidy_prose(prose), line]
            prose, fence = [], marker[1]
        else:
            prose.append(line)
    return "\n".join(lines + _tidy_prose(prose))


def _tidy_prose(lines: list[str]) -> list[str]:
    if any(_UNFENCED_CODE.match(line) for line in lines):
        return lines
    kept: list[str] = []
    for line in map(str.rstrip, lines):
        if line.startswith("|") and line.endswith("|") and not ("`" in line or "\\|" in line):
            cells = (cell.strip() for cell in line[1:-1].split("|"))
            line = f"| {' | '.join(map(_short_rule, cells))} |"
        if line or not kept or kept[-1]:
            kept.append(line)
    return kept


def _short_rule(cell: str) -> str:
    rule = _RULE_CELL.fullmatch(cell)
    return f"{rule[1]}---{rule[2]}" if rule else cell
