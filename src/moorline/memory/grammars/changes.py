"""The words in which people change their minds, in English and Chinese."""

from moorline.memory.grammars import any_of, pattern
from moorline.memory.grammars.chinese_rules import LANGUAGE as HAN_LANGUAGE
from moorline.memory.grammars.english_words import LANGUAGE

_MISTAKE = r"""\b(?:sorry|oops|whoops|typo|my (?:bad|mistake)|I meant?|correction|misspoke|wrong)\b
    |[说打写记搞弄看]错|不对|哦不|更正|才对|抱歉|口误"""
_RETHINK = r"""\b(?:actually|instead|rather|scratch that|second thoughts?|after all|wait|nah
    |hold on|hang on|on reflection|thinking it over|swap
    |\w+ (?:it|that) (?:\w+ )?to(?= [$€£¥]?\d)
    |never ?mind|you know what|thinking about it|changed?|(?:go|switch) back|switch(?:ing|ed)?
    |make (?:it|that)|(?:bump|push|mov|rais|lower|increas|reduc|cut|extend|postpon|reschedul|slipp
    |stretch|dropp?|upp?)(?:e|ed|ing)?(?= (?:(?:it|that) )?(?:up |down |back )?(?:to|till|until)\b)
    |(?:up|down) to|extension|now\W*$)\b|^no\b
    |算了|还是|其实|干脆|要不|等等|慢着|不不|想了?想|[改换变]
    |[加提涨降减砍调推挪延升缩压放][高低迟期后前]?到
    |放宽|收紧|提前|推迟|只剩"""
MISTAKE = pattern(_MISTAKE)
"""What was said was never right."""
RETHINK = pattern(f"{_MISTAKE}|{_RETHINK}")
"""Something said before no longer holds."""
UNDOES = pattern(rf"{_MISTAKE}|\b(?:scratch that|no wait|wait,? no|make (?:it|that))\b|算了|改")
"""It goes back on something, even when it follows a question about something else."""
BY_NOW = pattern(r"\bnow\b|现在|已经")
SETTLES = pattern(
    r"""\b(?:let's|then|fine|works|ok(?:ay)?|it is\W*$|more like|go(?:ing)? with
    |so|we'll|better|prefer)\b
    |吧|就|了$|[也都](?:行|可以)"""
)
"""Something is settled, perhaps for the first time."""

PAUSE = pattern(r"(?<!\d),|,(?!\d{3})|[，；;：]|:(?!\d)|…|\.\.+| [-–—]+ |—| (?:and|but|(?=so )) ?")
TOPIC_FIRST = pattern(r"\s*(?:(?:as )?for|about|regarding)\b|至于|关于|.*(?:的话|方面|那边)$")
SOMETHING_ELSE = pattern(
    r"\b(?:also|too\W*$|as well|another|next(?! \w+day))|另外|还[要有想得]|顺便|也[要想得]"
)
DENIAL = pattern(r"\b(?:not|never|cannot|no(?= \w+ \w))\b|n't|(?<![哦不要])不(?![对不如]|$)|别|没")
RULED_OUT = pattern(r"\s+(?:instead of|rather than|from(?= .+ to ))\s|而不是|从(?=.+[到成])")
COMPLAINT = pattern(r"\b(?:not|no|too)\b|n't|[不别太]")
WITHDRAWAL = pattern(
    r"""(?<!n't )(?<!not )(?<!never )\b(?:forget|scrap|ditch|drop(?:ping|ped)?|never ?mind
    |giv(?:e|en|ing) up|gave up|no (?=.+ any ?more)|no longer|cancell?ed|called off)\b
    |(?<![别不要])(?:取消|放弃|作废)|不限|无所谓|不再?(?=[去用吃坐住选要买].+了$)"""
)
LIMIT = pattern(
    r"""\b(?:budget|spend|afford|limit|cap|rent|max(?:imum)?|at most|under|more than)\b
    |预算|经费|房租|上限|最多|超过|以内"""
)
ASSERTS = pattern(r"\b(?:it's|it is|that's|was|costs?)\b|(?<!还)是")
OPEN_QUESTION = pattern(
    r"\b(?:what|when|where|which|how (?:many|much|long))\b|什么|多[少久]|[几哪]"
)
ASKS_WHEN = pattern(
    r"\b(?:when|(?:what|which) (?:time|day|date))\b[^.!?]{0,200}\?|什么时候|哪天|[周期]几|几[点号]"
)
TELLING = pattern(r"\b(?:I'm|I am|I was|s?he|they|you|my|your|off|before|after|least|each|every)\b")
"""Stop words which, beside a figure, say that it measures something else."""
MOVEMENT = pattern(
    r""".*\b\w+ (?:it|that) (?:\w+ )?to\b|\b(?:been|got|was) \w+ (?:\w+ )?to\b|\w{1,2}[到成]\s?$"""
)
"""Before a figure, any verb of these shapes only says that something moves."""
HAS_MOVED = pattern(r"\b\w+ed (?:(?:it|that) )?(?:\w+ )?(?:to|till|until)\b|[到成].+了$")
"""Only what was fixed can be moved, so this is never about a suggestion."""
RECONSIDERS = pattern(
    rf"""{_MISTAKE}|my mind|second thought|reflection|scratch that|hold on|no wait
    |主意|想了?想|算了|慢着"""
)
"""The writer goes back on their own words, and not on someone else's."""

_EMPTY = any_of("""
    actually instead rather sorry oops whoops typo meant mean correction wait nah nope hmm+ um+ ugh
    well alright fine good works? enough okay guess think maybe like say make makes sense better
    go going back try use using do doing give get got take pick choose stick switch\\w* chang\\w+
    bump\\w* push\\w* mov\\w+ rais\\w+ lower\\w* increas\\w+ reduc\\w+ cut extend\\w* extension
    postpon\\w+ reschedul\\w+ slip\\w* stretch bring set aim manage need want prefer call one till
    around roughly max tops total dollars? euros? pounds? bucks quid usd eur yuan btw anyway
    keep swap suits? reflection
    forget scrap ditch drop\\w* never mind given giving gave longer anymore cancell?ed called
""")
_HAN_EMPTY = any_of("""
    算了 还是 其实 干脆 要不 不如 等等 想了?想 现在 应该 才对 可以 就行 左右 以内 我们
    咱们? 只剩下? 那个 这个 往[前后] 提前 推迟 放宽 收紧 取消 放弃 作废 不限 无所谓 直接
    最多 大概 块钱 [改换变定][成到为回在]?
    [加提涨降减砍调推挪延升缩][高低迟期后前]?到
    [到好我那就吧了啊呀哦嗯呢的是也行按来得要再给把先用选上去叫元块不]
""")
EMPTY = pattern(rf"(?a:\b{_EMPTY}\b)|{_HAN_EMPTY}")
"""Words of deciding and changing, which do not say what is being changed."""

KINDS = tuple(
    map(
        pattern,
        (
            rf"\b{LANGUAGE}\b|{HAN_LANGUAGE}",
            r"\b(?:red|orange|yellow|green|blue|purple|pink|black|white|gr[ae]y|dark|light)\b|\w色",
            r"""\b(?:train|bus|coach|plane|fly|drive|car|taxi|ferry|metro|subway|walk|bike)\b
            |高铁|动车|火车|飞机|大巴|公交|地铁|自驾|开车|打车|轮渡""",
            r"\b(?:window|aisle)\b|靠窗|过道",
            r"\b(?:tabs|spaces)\b|制表符|空格",
        ),
    )
)
"""Common sets of alternatives that share no word."""
