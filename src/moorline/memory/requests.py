"""Tells a clause that asks for work from one that only says something."""

from moorline.memory.clauses import Clause
from moorline.memory.grammars import pattern
from moorline.memory.grammars.english_words import COMMANDS

_UNDERTAKING = r"""(?:plan|build|writ|creat|design|develop|migrat|prepar|organi[sz]|implement|debug
    |fix|set(?:ting)? up|draft|refactor|mak(?=(?:e|ing) an? )|launch|learn|train|renovat|book|choos
    |buy|find
    |cancel)"""
_GOAL = pattern(
    rf"""^(?:(?:(?:can|could|would|will) you (?:please )?)?help (?:me|us)\b
    |(?:I|we)(?: really)? (?:need|want|would like|could use) (?:some |your )?help\b
    |(?:I|we)(?:'m|'re| am| are|'d| would)? (?:need|want|like|have|trying|going|planning) to
    \ {_UNDERTAKING}|(?:I|we)(?:'m|'re| am| are) (?:working on|{_UNDERTAKING}n?ing)\b
    |let's (?:work on|{_UNDERTAKING})|(?:(?:my|our|the|your|new|next) )+(?:goal|task|job|objective)
    (?: now| today)?(?: is\b|:)|(?:goal|task):)
    |[帮替](?:我们?|忙)?(?:一起)?(?:写|做|规划|计划|制定|设计|开发|搭|实现|准备|策划|安排|迁移|排查
    |修|重构|整理|办|订|选|挑)
    |^我们?(?:正在|在|想要?|要|需要|打算|准备|计划)(?:写|做|规划|制定|设计|开发|搭|实现|准备|策划
    |迁移|装修|办|学|换|买)
    |^(?:我们?的|你的|新的?|这次的)?(?:目标|任务)[是：:]"""
)
_REQUEST = pattern(
    rf"""^(?:(?:can|could|would|will) you (?!hear|help\W*$)|(?:{COMMANDS}|find|help|get|pick) \w
    |(?:I|we)(?:'d| would)? (?:need|want|like to)\b|I(?:'m| am) (?:looking|trying|thinking)\b
    |let's |how (?:do|can|should|would) (?:I|we)\b|how to |what should (?:I|we)\b
    |(?:do you have )?any (?:\w+ )?(?:tips|advice|suggestions|recommendations|ideas))
    |帮我|帮忙|给我|替我|推荐|^(?:我们?)?(?:想|要|需要|打算)|^(?:写|做|设计|生成|实现|翻译|分析|查
    |规划)
    |怎么(?!样|了)|如何"""
)
_ORDER = pattern(
    rf"""^(?:{COMMANDS}|find|get|(?:I|we)(?:'d| would)? (?:need|want|like)) (?:me |us )?(?:an?|some
    |this|these|the following|\d+) (?!.*\b(?:because|since|due to|always|every|whenever)\b)
    |^(?:帮我|给我|替我|推荐|写|我们?[想要]找)(?!.*(?:一律|每次|都|必须|别|不要))"""
)
_PERSONAL = pattern(r"\b(?:my|our)\b|我")


def sets_out(clause: Clause) -> bool:
    """Whether it starts a piece of work, and is not just a question."""
    return bool(_GOAL.search(clause.text.replace("’", "'")))


def orders(clause: Clause) -> bool:
    """Whether it asks for one thing, once."""
    return bool(_ORDER.match(clause.text.replace("’", "'")))


def asks_for_work(clause: Clause) -> bool:
    text = clause.text.replace("’", "'")
    return bool(_REQUEST.search(text) or (clause.mood == "asks" and _PERSONAL.search(text)))
