"""How English says who someone is."""

from moorline.memory.grammars import constraint, identity
from moorline.memory.grammars.english_words import (
    AM,
    COUNT,
    DIET,
    FIGURE,
    KIN,
    LANGUAGE,
    MONTH,
    NAME,
    NATIONALITY,
    ROLE,
    STANDING,
    WHO,
)

RULES = (
    identity("name", r"my name is (?P<value>\w.*)", sole=True),
    identity(
        "name",
        rf"(?:(?:you can )?call me|I go by|I am called) (?!{MONTH})(?P<value>{NAME})",
        sole=True,
    ),
    identity(
        "name",
        r"""I am (?!sorry|fine|good|ok|back|done|ready)(?P<value>(?-i:[A-Z][a-z]+(?<!ish|ese|can
        |ian)(?: [A-Z][a-z]+)?))(?:$|,)""",
    ),
    identity(
        "age", rf"{WHO} (?:{AM}|turned) (?P<value>\d\d?)(?: years? old\b|$|,| and)", sole=True
    ),
    identity(
        "home",
        rf"""{WHO} (?:lives?|reside|{AM} (?:living|based|located)|(?:have )?(?:lived|been
        \ living)(?=.* (?:for|since) )) (?:in|at|near|out of|outside) (?P<value>
        (?!an? |the (?-i:[a-z])).+)""",
        sole=True,
    ),
    identity(
        "home",
        rf"""{WHO} (?:ha(?:ve|s) )?(?:moved|relocated)(?: back)?(?: from .+?)? to
        \ (?P<value>(?:the )?{NAME})""",
        sole=True,
        changed=True,
    ),
    identity("name", rf"this is (?P<value>{NAME})(?= (?:speaking|here)$)"),
    identity("age", rf"my (?P<of>{KIN}) (?:is|turned) (?P<value>{COUNT})(?:$| years)", sole=True),
    identity("birth", rf"I was born (?:in|on) (?P<value>{FIGURE}|{NAME})"),
    identity("nationality", rf"I am (?P<value>{NATIONALITY})$"),
    identity("origin", rf"I (?:am|come) from (?P<value>(?:the )?{NAME})", sole=True),
    identity(
        "employer",
        r"""I (?:work|am working|am employed|have (?:worked|been working)(?=.* (?:for|since) ))
        \ (?:at|for|by) (?P<value>(?!home|night|least|about|\d|an? (?:while|few|bit)).+)""",
        sole=True,
    ),
    identity(
        "employer",
        rf"""I (?:have )?(?:joined(?= {NAME}(?:$|,| as| last| this| in| \w+ \w+ ago| yest))
        |started (?:work(?:ing)? )?at|(?:started|got|took|accepted|have) a (?:new )?
        (?:job|position|role)(?: as .+?)? (?:at|with)|(?:switched|changed) jobs to)
        \ (?P<value>{NAME})""",
        sole=True,
        changed=True,
    ),
    identity(
        "employer",
        r"I (?:have )?(?:left|quit|resigned from)(?: my job at)? (?P<value>.+)",
        against=True,
        alone="never",
    ),
    identity(
        "employer",
        rf"I (?:am|work as|serve as) (?:an? |the )?(?P<value>{ROLE} (?:at|for) {NAME})",
    ),
    constraint(
        "diet",
        rf"""{WHO} (?:{AM}|follows?|keeps?|eats?|went|(?:have )?(?:been|gone|become)|became)
        (?: on)?(?: an?)?(?: strict)? (?P<value>{DIET})\b""",
    ),
    identity(
        "role",
        rf"""I (?:am (?:an?|the)|have been an?(?=.* (?:for|since) )
        |(?:work|am working|serve|volunteer) as(?: an?| the)?)
        \ (?P<value>{ROLE})""",
    ),
    identity(
        "role",
        rf"I (?:became|(?:was|got|have been) promoted to)(?: an?)? (?P<value>{ROLE})",
        changed=True,
    ),
    constraint("diet", rf"{WHO} (?:{AM} on|follows?) an? (?P<value>[\w -]{{3,30}}) diet\b"),
    identity("experience", rf"I am (?:new to|a beginner (?:at|in|with)) (?P<value>{NAME})$"),
    identity("standing", rf"I am (?P<value>{STANDING})\b"),
    identity(
        "occupation",
        rf"""I (?P<value>(?:teach|study|am (?:studying|majoring in)) (?!(?:my\w*|your|the|an?|for|in
        |at|to|it|th[ie]\w+|hard|every|\w+ly|how|what)\b)
        (?:\w+(?: \w+)?$|.+ at (?:an? |{NAME}))
        |work in (?!(?:an?|the|my|th\w+|\w+s)\b)\w+$|(?:code|program) in {NAME}
        |work (?:nights|remotely|from home|(?:part|full)[ -]time|\w+ shifts)\b)""",
    ),
    identity(
        "group size",
        rf"""(?:we are (?:an? (?:team|family|group|party) of |(?={COUNT} (?:people|adults)))
        |there (?:are|will be) (?={COUNT} of us))(?P<value>{COUNT})\b""",
        sole=True,
    ),
    identity(
        "setup",
        r"""I (?:drive|use|own|have(?= an? (?:iP|Mac|Android|Pixel|ThinkPad))) an?
        \ (?P<value>(?:\d{4} )?(?-i:i?[A-Z])[\w-]*(?: (?-i:[A-Z\d])\w*){0,3})$""",
    ),
    identity(
        "business",
        r"""(?:I|we) (?:run|own|manage) an? (?P<value>(?:[\w-]+ ){0,3}
        (?:shop|store|business|company|agency|studio|restaurant|cafe|bakery|team|startup))\b""",
    ),
    identity("languages", rf"I speak (?P<value>{LANGUAGE}\b.*)", alone="either"),
    identity(
        "setup",
        r"I(?: am)? (?:us(?:e|ing)|on|running) (?P<value>(?-i:[A-Z])[\w.+#]* v?\d[\d.]*\b).*",
    ),
    identity(
        "marital status",
        r"I (?:am|got) (?P<value>married|single|divorced|widowed|engaged(?! [iw]))\b",
        sole=True,
    ),
    identity(
        "household",
        rf"""(?:I|we) have (?:got )?(?P<value>(?:an?|one|two|three|four|five|\d) (?:[\w-]+ )?
        (?:{KIN}s?|puppy|kitten|toddler))(?=$|,| (?:named|called|and|who|aged|at home)\b)""",
    ),
)
