"""The sentences of a message that are its writer's own: no code, quotation or pasted text."""

import re
from dataclasses import dataclass

from moorline.text.patterns import lazy
from moorline.text.terms import sentences

# Past this a message is mostly material, and only a request at its edge is the writer's.
_LONG_MESSAGE = 2000
_EDGE = 600

_FENCE = lazy(r"(`{3,}|~{3,}|\"{3}).*?(?:\1|\Z)|<([\w-]+)(?: [^<>\n]*)?>.*?</\2>", re.S)
_QUOTED = lazy(
    r"""“[^“”]*”|"[^"]*"|「[^「」]*」|『[^『』]*』|《[^《》]*》|`[^`\n]*`"""
    r"|(?<![A-Za-z0-9])['‘](?:[^'‘’\n]|(?<=[a-z])['’](?=[a-z]))*+['’]",
)
_OWN_LABELS = (
    r"note|important|remember|reminder|fyi|btw|ps|update|correction|context|background|rules?"
    r"|constraints?|requirements?|decision|goal|task|budget|deadline|also|again|actually|edit"
    r"|注意|重要|记住|提醒|更正|补充|背景|要求|规则|约束|决定|结论|目标|新?任务|预算|另外|强调|对了"
)
_FOREIGN_LINE = lazy(
    rf"""^(?:[ \t]*(?:[>|{{}}]|\#|//|--\ |\$\ |\[[^\]\n]+\]|[-*]\ [\[(]\d)  # quotes, code, logs
    |(?:\t|\ {{4}})(?![ \t]*[-*\d])
    |(?!(?i:{_OWN_LABELS}|请|我|帮))(?:[A-Z][a-z]+|[A-Z]+|user|assistant|用户|助手|客服|客户|[甲乙]方?
       |[小老][\u4e00-\u9fff])(?:\ \([^)\n]*\))?[:：]  # a line of a transcript
    ).*""",
    re.M | re.X,
)
_MATERIAL = (
    r"(?:e-?mail|letter|message|text|article|doc(?:ument)?|post|review|essay|story|paragraph"
    r"|passage|sentence|draft|transcript|excerpt|bio|resume|cv|lyrics|poem|script|log|output"
    r"|prompt|contract|page|report|comment|ticket|example|template|readme|file)s?"
)
_HAN_MATERIAL = (
    r"(?:邮件|来信|消息|短信|文章|文档|文字|文本|内容|帖子|评论|作文|故事|段话|句话|句子|草稿|记录"
    r"|简历|歌词|日志|合同|原文|留言|文案|材料|例句)"
)
_REWORK = r"(?:translate|proofread|rewrite|rephrase|paraphrase|summari[sz]e|correct|polish|edit)"
_HAN_REWORK = r"(?:翻译|译成|润色|改写|校对|总结|概括|续写|扩写)"
# What follows one of these is someone else's words, or make-believe.
_HANDOVER = lazy(
    rf"""\b{_REWORK}\ (?:this|these|the\ following|the\ \w+\ below)\b
    |\b(?:{_REWORK}|{_MATERIAL}|said|says|wrote|writes|reads|replied|sent\ (?:me|us)|quote)\b
        [^:.!?\n]{{0,40}}:(?!\d|//)
    |\b(?:here(?:\ is|['’]s|\ are)|below\ is|the\ following|pasted?|forward(?:ed|ing)|attached)
        \ (?:\w+\ ){{0,3}}{_MATERIAL}\b
    |\b(?:memories|memory|recalled|retrieved|(?:earlier|previous)\ (?:in\ th\w+\ )?conversations?
        |(?:chat|conversation)\ history|search\ results|known\ facts)\b[^:.!?\n]{{0,30}}:
    |(?:^|(?<=[.!?,]\ ))(?:(?:now|just|please|let['’]?s)\ )?(?:imagine|suppose|pretend|assume
        |hypothetically|role-?play|let['’]?s\ say|say\ (?=I|we)|for\ example,\ (?=I\b))
    |^(?:dear\ \w+|from:|subject:|-{{3,}}|尊敬的|亲爱的|发件人)
    |(?:{_HAN_REWORK}|{_HAN_MATERIAL}|写道|[他她]说|如下|记忆|历史对话)[^：:。！？\n]{{0,12}}[：:](?!\d|//)
    |(?:下面|以下)[^，。：:\n]{{0,10}}{_HAN_MATERIAL}|{_HAN_REWORK}[^，。\n]{{0,3}}(?:下面|以下|这[段句])
    |假设|假装|设想|想象一下|扮演|打个比方""",
    re.I | re.M | re.X,
)
# What comes before one of these was material, or was not meant.
_HANDBACK = lazy(
    rf"""\b(?:{_REWORK}\ (?:the\ )?(?:\w+\ )?above|above\ {_MATERIAL}|{_MATERIAL}\ above)\b
    |\b(?:just|only)\ (?:kidding|joking)\b|\bjk\b|开玩笑的|开个玩笑|逗你的
    |(?:上面|以上|上述)[^，。\n]{{0,6}}{_HAN_MATERIAL}""",
    re.I | re.X,
)
_ADDRESSED = lazy(r"[?？]|\b(?:please|help me|I need|I want)\b|请|帮我|我想", re.I)
_CODE = lazy(r"[{}]|=>|==|\w\(\)|\w = \S|\);|</")
_BULLET = lazy(r"(?:[-*•]\s+|\d{1,2}[.)、](?!\d)\s*)?")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """Exactly as it was written."""
    masked: str
    """The same length, with whatever stands in quotation marks blanked out."""


def own_sentences(text: str) -> list[Sentence]:
    """What the writer says in their own voice. The cost stops growing with the text's length."""
    text = _own_part(text)
    masked = _QUOTED.sub(lambda quoted: '"' + "_" * (len(quoted[0]) - 2) + '"', text)
    masked = _FOREIGN_LINE.sub(lambda line: "\n" * len(line[0]), _until_handover(masked))
    begin = max((found.start() for found in _HANDBACK.finditer(masked)), default=0)
    found = []
    for start, end in sentences(masked):
        if end > begin and not _CODE.search(masked, start, end):
            start += len(bullet[0]) if (bullet := _BULLET.match(masked, start, end)) else 0
            found.append(Sentence(text[start:end], masked[start:end].replace("’", "'")))
    return found


def _own_part(text: str) -> str:
    if len(text) <= 4 * _LONG_MESSAGE:
        text = _FENCE.sub("\n", text)
    if len(text) <= _LONG_MESSAGE:
        return text
    opening, ended, _ = text[:_EDGE].lstrip().partition("\n")
    _, begun, closing = text[-_EDGE:].rstrip().rpartition("\n")
    if not ended:
        opening = opening[: next((end for _, end in sentences(opening)), 0)]
    edges = (opening, closing if begun else "")
    return "\n".join(edge for edge in edges if _ADDRESSED.search(edge))


def _until_handover(masked: str) -> str:
    handover = _HANDOVER.search(masked)
    if not handover:
        return masked
    if handover[0].endswith((":", "：")):
        return masked[: handover.end()]
    # The request that hands over is still the writer's, unless it opens a make-believe.
    rest = re.compile(r"[^.:!?。：！？\n]*").match(masked, handover.end())
    spoken = re.search(f"{_REWORK}|{_MATERIAL}|{_HAN_REWORK}|{_HAN_MATERIAL}", handover[0], re.I)
    return masked[: rest.end() if rest and spoken else handover.start()]
