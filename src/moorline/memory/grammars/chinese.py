"""How Chinese joins clauses, asks, hedges and denies."""

from moorline.memory.grammars import Grammar, Plain, any_of, pattern
from moorline.memory.grammars.chinese_rules import KIN, RULES

_ADVERBS = any_of("""
    现在 目前 已经 其实 真的 一直 平时 一般 通常 特别 非常 比较 很 挺 超级? 也 还是? 同时 刚刚? 最近
    主要 这边 本人 个人 向来 从小 实在 完全 根本 确实 又 都 上个?月 上周 去年 昨天 如今 后来
""")
_OPENING = pattern(
    rf"""(我们|我(?:[的家]?{KIN})?){_ADVERBS}*(以前|之前|曾经|原来|原先|过去)?{_ADVERBS}*
    (从来不|从不|再也不|不再|不太|不怎么|不|没有?)?"""
)
_ASIDE = pattern(r"(?<=.)(?:现在|目前|已经)|[了啦啊呀哦哈吧呢嘛哟]+$")


# What is talked about often comes first: "羊肉我不吃" says "我不吃羊肉".
_DIRECT_FORMS = (
    (
        pattern(r"^(?![这那])(\w{1,6})我是?(?:一点)?[都也]?(不[能太]?(?:吃|喝|碰|喜欢))的?$"),
        r"我\2\1",
    ),
    (pattern(r"^(?![这那我])(\w{1,6})我([吃喝])不$"), r"我不\2\1"),
    (pattern(r"^本人"), "我"),
    (pattern(r"^作为(?=一?[个名])"), "我是"),
    (pattern(r"^(?:大家|朋友们?|他们)都(?=叫我)"), ""),
    (pattern(r"^(\w{1,8})是我的最爱$"), r"我最爱\1"),
    (pattern(r"^比起\w{1,10}?(?=我更)"), ""),
    (pattern(r"^我一[吃喝碰](\w{1,8})就(?=过敏)"), r"我对\1"),
)


def _plain(clause: str) -> Plain:
    text = _ASIDE.sub("", clause)
    for roundabout, direct in _DIRECT_FORMS:
        text = roundabout.sub(direct, text)
    if not (opening := _OPENING.match(text)):
        return Plain(text, denied=False, past=False)
    subject, past, negation = opening.groups()
    return Plain(subject + text[opening.end() :], bool(past) != bool(negation), bool(past))


_FILLERS = any_of("""
    对了 另外 还有 顺便说一?[下句] 其实 不过 但是? 可是 而且 所以 因为 然后 那么 那(?=[就我]) 你好
    您好 好的 嗯+ 哦 现在 目前 如今 后来 请(?!问) 麻烦 更正一?下? 补充一?下? 不好意思 不对 抱歉
    说错了 算了 还是 我?(?:之前|刚才|前面)?说过了? 医生(?:说|让|建议)(?=我) 上个?月(?=我) 上周(?=我)
    去年(?=我) 最近(?=我) 昨天(?=我) 先说一?[下句] 提醒一?下
""")

GRAMMAR = Grammar(
    joint=pattern(
        r"(?:[，；;]|,(?!\d{3}))(?!\s*(?:而?不是|不用\s?[a-z]))\s*|(?<=[\u4e00-\u9fff]) (?=我)"
    ),
    lead=pattern(rf"""(?:{_FILLERS}[：:、\s]*)*"""),
    stress=pattern(
        r"""(?:你?(?:一定|务必|千万)?要?(?:帮我|给我)?(?:记住|牢记|记一下|记好)(?![了的])|别忘了
        (?=我|$)
        |(?:特别)?注意(?=[：:]|$)|(?:再次?|我再?)?(?:强调|重申)(?:一[下遍次点])?|重要(?:的是|提醒)?
        (?=[：:]|$)
        |(?:硬性)?(?:要求|规则|约束)(?=[：:])|从(?:现在|今天)(?:开始|起)|从今以后
        |(?:以后|今后|往后)(?=请|你|都|给我|回[答复]|不要|别|所有|一律|只|用|叫我|写
        |的))[：:\s]*请?"""
    ),
    lasting=pattern(r"^(?:以后|今后|往后)[^我他她]{1,10}(?:都|一律|不要|别|请|统一)"),
    question=pattern(
        r"""吗|[呢么]$|请问|(?:什么|啥|谁)(?![都也])|怎么(?!喜欢|爱|吃|喝)|怎样|如何
        |哪(?!儿?都|里都)|多少|多久|几[点号个天岁]|是否
        |(?P<verb>[\u4e00-\u9fff])[不没](?P=verb)"""
    ),
    unreal=pattern(
        r"""如果|假如|要是|万一|假使|倘若|即使|哪怕|除非|的话$|^比如|^例如|^等我|梦[见到]|听说|据说
        |以为
        |(?<![来再虽小话会能实]) ?说(?![好明话了服]|一下|中文|英)|告诉我"""
    ),
    hedge=pattern(r"可能|也许|或许|好像|说不定|估计|不一定|似乎|考虑一下|在考虑|还没"),
    fleeting=pattern(r"今天|今晚|今早|这次(?!.*预算)|这回|这会儿|暂时|这顿|先不|哈哈"),
    subject=pattern(
        rf"""(?:我们|我(?:[的家]?{KIN})?)
        (?![的家]?(?:朋友|同事|同学|室友|老板|领导|邻居|客户|表|叔|舅|姑|姨|哥|姐|弟|妹))"""
    ),
    elided=pattern(
        rf"""{_ADVERBS}*(?:以前|不再|不太|不能|不|从不)?
        (?:住|在|是|对|喜欢|更喜欢|爱|讨厌|吃|喝|有|养|来自|今年|\d+ ?岁|搬|跳槽|入职|只|做|用的是
        |没有|兼任
        |转行)"""
    ),
    vague=pattern(
        r"""(?:[吃喝看听去用选]|不要|别)?(?:这|那|它|他|她|你|您|第[一二三]|哪|上面|前者|后者|就|的
        |$)"""
    ),
    tail=pattern(r"(?:[，,]|因为|而不是|胜过|代替|取代|(?<=.)[作做]为?(?=数据库|框架)|[了的]?$).*"),
    rival=pattern(
        r"""(?:不是|不用|胜过|代替|取代|比起|从(?=.+[到成]))\s?(?P<rival>.+?)(?=[改换迁切跳搬，,了]
        |$)"""
    ),
    news=pattern(r"现在|如今|改|换|不再|已经|其实|还是|更正|说错|不对|算了|以后|新的"),
    addition=pattern(r"也|还(?!是)|同时|兼|另一|第二"),
    plain=_plain,
    rules=RULES,
)
