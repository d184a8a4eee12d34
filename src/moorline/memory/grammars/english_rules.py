"""How English states a constraint, a decision or a preference."""

from moorline.memory.grammars import constraint, decision, english_people, identity, preference
from moorline.memory.grammars.english_words import (
    ALTER,
    AM,
    BECAME,
    COMMANDS,
    CONDITION,
    DETAIL,
    FIGURE,
    IS,
    KIN,
    LANGUAGE,
    LIMIT,
    MONEY,
    MOVED,
    NAME,
    OCCASION,
    OWNER,
    STYLE,
    THING,
    TIMES,
    TOPIC,
    WHO,
)

RULES = (
    *english_people.RULES,
    # What their health or circumstances rule out
    constraint("allergy", rf"{WHO} {AM} (?:\w+ly )?(?:allergic|intolerant) to (?P<value>.+)"),
    constraint(
        "allergy",
        rf"""{WHO} (?:ha(?:ve|s)|{AM}) (?:an? )?(?:severe |serious |mild |bad )?
        (?:allerg(?:y|ies) to |(?=[\w -]{{3,30}}[ -](?:allerg|intoleran)))
        (?P<value>.+?)(?:[ -](?:allerg|intoleran)|$)""",
    ),
    constraint(
        "health",
        rf"""{WHO} (?:{AM}|ha(?:ve|s)|gets?|suffers? from|uses?|(?:was|have been) diagnosed with)
        \ (?:an? |in a )?(?:[\w-]+ ){{0,2}}?(?P<value>{CONDITION})\b""",
    ),
    constraint(
        "medication",
        rf"""{WHO} (?:{AM} (?:on|taking)|takes?) (?P<value>blood thinners|antidepressants
        |medication for .+|\w{{3,}}(?:arin|ormin|statin|pril|olol|sartan|ulin|xine|azole))\b""",
    ),
    constraint(
        "fear",
        rf"""{WHO} (?:ha(?:ve|s) an? (?:\w+ )?(?:fear|phobia)|{AM} (?:afraid|terrified|scared))
        \ of (?P<value>.+)""",
    ),
    constraint(
        "habit",
        rf"""{WHO} (?:(?:can|will) )?(?:(?:eat|drink|consume|wear|tolerate)s? (?=\w)
        |(?<=will )(?:consider|buy|watch) |(?:use|afford)\s
        |(?:have|own) (?=an? (?!clue|idea|preference|question|problem|choice|budget)\w+$)
        |want (?=any\w* )|(?<=can )have (?=any\w* )
        |(?:do|have) (?=(?:dairy|gluten|sugar|caffeine|alcohol|meat|nuts|spicy)\b)
        |(?=(?:drive|swim|smoke|drink|fly)(?:$|,| at all| because| due)))(?P<value>.+)""",
        alone="denied",
    ),
    constraint(
        "habit",
        rf"""{WHO} (?:(?:must|have to|need to|always) )?(?:avoids?|refuses? to|(?:stay|steer)
        \ (?:away from|clear of)|{AM} not allowed to|(?:gave up|quit|stopped)(?= \w+ing))
        \ (?P<value>.+)""",
        against=True,
    ),
    constraint(
        "habit",
        rf"""(?:no (?={TOPIC} for (?:me|us)$)|I am sensitive to |(?={TOPIC} (?:(?:is|are) (?:off
        [ -]limits|a no-go|out of the question)|(?:makes?|gives?) me (?:sick|ill|anxious|nauseous
        |a rash|hives|migraines|(?:a )?headaches?)|do(?:es)? not agree with me
        |upsets? my stomach)))
        (?P<value>{TOPIC})(?=$| (?:for|is|are|makes?|gives?|upsets?|do|does)\b)""",
        against=True,
    ),
    constraint(
        "only",
        r"""(?:I|we) (?:(?:can|will) )?(?:only|exclusively) (?:want|use|eat|drink|buy|wear
        |accept|consider|support|speak|afford|fly|work|read|watch|play|drive)
        \ (?!to (?:know|ask|say|see|check|make sure))(?P<value>.+)""",
    ),
    constraint(
        "budget",
        r"""(?:I|we) (?:(?:have|am on|are on) a (?:\w+ )?(?:budget|limit|cap) of
        |have an?(?= \S*\d\S* budget)
        |can (?:spend|afford)(?: up to| at most)?) (?P<value>(?:\w+ )?[$€£¥]?\d.*)""",
        sole=True,
    ),
    constraint(
        "budget",
        r"""(?:I|we) (?:can|want to)
        \ (?:spend|pay|go) (?:more than|over|above) (?P<value>[$€£¥]?\d.*)""",
        sole=True,
        against=True,
        alone="denied",
    ),
    constraint(
        "budget",
        rf"""(?:(?:(?:I|we) (?:would like|want|need) to )?keep (?:it|(?:the )?\w+) (?:under|below
        |within)|(?:I|we) have(?: about| around)?(?= {MONEY} to (?:spend|work with)))
        \ (?P<value>{MONEY})""",
        sole=True,
    ),
    constraint(
        "availability",
        rf"""(?:I|we) (?:{AM} (?:only )?(?:available|free)|can only (?:do|make|meet))
        \ (?P<value>(?:(?:on|in the|after|before|at) )?{TIMES}.*)""",
        alone="either",
    ),
    constraint("availability", rf"(?:I|we) can (?:do|make) (?P<value>{TIMES}.*)", alone="denied"),
    constraint(
        "deadline",
        rf"""(?:(?:I|we) need (?:it|this|that|the \w+)|(?:it|this|the \w+) (?:has|needs) to be)
        (?: (?:done|ready|finished|delivered|in))? (?:by|before) (?P<value>{FIGURE})""",
        sole=True,
    ),
    constraint("only", r"(?:I|we) (?:am|are) (?:limited|restricted) to (?P<value>.+)"),
    constraint(
        "rule",
        r"""(?P<value>(?:nothing (?:over|above)|no more than|at most|max(?:imum)?(?: of)?
        |(?:it|the \w+) cannot (?:be|cost|take) \w+ than) [$€£¥]?\d[\d,.]*k?(?: \w+)?,?$)""",
    ),
    constraint(
        "deadline",
        rf"""(?:(?:I|we) (?:need|have) to (?:ship|launch|finish|deliver|submit)(?: it)? (?:by
        |before)|{OWNER} (?P<of>{THING}\w+) is due(?! at))
        \ (?P<value>{FIGURE})""",
        sole=True,
    ),
    # Named values, and changes to them
    preference("", rf"my (?P<of>favou?rite {THING}\w+){IS} (?P<value>.+)", sole=True),
    constraint(
        "",
        rf"""(?:{OWNER} )?(?P<of>{THING}{LIMIT}(?: for {THING}\w+)?){IS}
        \ (?P<value>{FIGURE})""",
        sole=True,
    ),
    identity(
        "",
        rf"""(?:my|our) (?P<of>{THING}{DETAIL}){IS}
        \ (?P<value>{FIGURE}|(?-i:[A-Z]).*|\S*[\d@/-].*|(?!\w+(?:ing|ed)\b)\w+$)""",
        sole=True,
    ),
    decision(
        "",
        rf"""{OWNER} (?P<of>{THING}(?:{OCCASION}|{DETAIL})){IS}(?: (?:set|scheduled))?
        \ (?P<value>{FIGURE}|(?-i:[A-Z]).*|\S*\d.*)""",
        sole=True,
    ),
    decision(
        "",
        rf"(?:{OWNER} )?(?P<of>{THING}[\w-]+?){BECAME} (?P<value>{FIGURE})",
        sole=True,
        changed=True,
    ),
    decision(
        "",
        rf"""(?:I|we|they) (?:have )?{MOVED} {OWNER} (?P<of>{THING}(?:{OCCASION}|{DETAIL}|{LIMIT}))
        (?: up| down| back)?(?: from .+?)? to (?P<value>{FIGURE}|{NAME}|\S+@\S+)""",
        sole=True,
        changed=True,
    ),
    decision(
        "",
        rf"""(?:let us |(?:I|we) (?:have )?)?(?:{ALTER}(?:e?d)? (?:it|that|{OWNER}
        \ (?P<of>{THING}[\w-]+))(?: up| down| back)?(?: from .+?)? to|make (?:it|that))
        \ (?P<value>{FIGURE}|{NAME})""",
        sole=True,
        changed=True,
        alone="never",
    ),
    decision(
        "",
        rf"(?:it is|{OWNER} (?P<of>{THING}\w+) (?:is|are)) (?P<value>{FIGURE})",
        sole=True,
        alone="never",
    ),
    # What they have settled on
    decision(
        "choice",
        r"""(?:(?:I|we) (?:have )?(?:decided|agreed|settled|opted)(?: on| to| that| for)?
        (?= (?!to (?:try|take a|give|check)))|we (?:have )?(?:chose|chosen|picked)
        |(?:I|we) (?:went with|ended up (?:choosing|picking|with))(?= (?-i:[A-Z]))
        |(?:the |our |my )?(?:final )?(?:decision|conclusion)(?: is|:)(?: to| that)?
        |(?:let us|we will|I will|(?:we are|I am)(?= \w+ing)) (?:go|going|stick|sticking) with
        |(?:let us|we will|we are going to) use)
        \ (?:(?:use|go with|using) )?(?P<value>.+)""",
    ),
    decision(
        "choice",
        r"""(?:let us|(?:I|we)(?: have| are| am| will)?) (?:switch|migrat)(?:e|ed|ing)?
        (?: over)?(?: from .+?)? to (?P<value>.+)""",
        changed=True,
    ),
    constraint(
        "choice",
        rf"""(?:we|our (?!{KIN} )[\w-]+) (?:uses?|(?:are|is) using|(?:run|deploy|host)s? on
        |(?:are|is) (?:written|built|hosted|deployed|stuck) (?:in|on|with))
        \ (?P<value>{NAME}.*)""",
        alone="either",
    ),
    # What they like
    preference(
        "preferred",
        r"""(?:I|we) (?:(?:would |always |tend to )?prefer|lean towards?|(?:always |tend to )?go for
        (?= \w+ \w+$)|always (?:pick|choose)|prioriti[sz]e|have a (?:\w+ )?preference for)
        (?P<no> not)? (?P<value>.+)""",
        alone="either",
    ),
    preference(
        "taste",
        r"""I (?:like|love|enjoy|adore|care for|am (?:into|fond of|keen on|obsessed with
        |crazy about|passionate about|big on|a (?:big |huge )?fan of))
        \ (?!the (?-i:[a-z])|")(?P<value>.+)(?<! idea)$""",
        alone="either",
    ),
    preference(
        "taste",
        r"""I (?:hate|dislike|detest|despise|loathe|am (?:sick of|opposed to|uncomfortable with)
        |have (?:no
        \ interest in|an? (?:\w+ )?(?:aversion|dislike|distaste|objection|bias) (?:to|for|of
        |against)))
        \ (?P<value>.+)""",
        against=True,
    ),
    preference(
        "taste",
        r"I am (?:more of )?an? (?P<value>(?:tea|coffee|cat|dog|morning|night|beach|city) person)",
        alone="either",
    ),
    preference("preferred", rf"(?P<value>{TOPIC}) (?:is|are) my (?:preference|favou?rite|go-to)"),
    preference("taste", r"I can (?:stand|bear) (?P<value>.+)", alone="denied"),
    # What they ask of every answer
    constraint(
        "reply language",
        rf"""(?:(?:always|only) )?(?:answer|reply|respond|speak|talk|write)(?: to)?(?: me)?
        (?: only)?(?: in)? (?P<value>{LANGUAGE})
        (?=$|,| (?:only|from|going|instead|at all|always|when|even|for (?:all|every
        |the rest))\b)""",
        sole=True,
    ),
    constraint(
        "rule",
        rf"""(?:(?:when(?:ever)?|if) (?:you|I ask|\w+ing)[^,]*, )?(?:you (?:must|should) )?
        (?:always|(?P<no>never)|make sure (?:to|you) always|only(?= (?:use|suggest|recommend)))
        \ (?P<value>{COMMANDS} .+)""",
    ),
    constraint(
        "rule",
        rf"""(?:(?:do not|you must not|I want you not to)(?: ever)? (?!give up|tell me\b)
        (?={COMMANDS} )|stop (?=using|adding|suggesting|including|recommending)
        |avoid (?=using)
        |no (?=[\w -]+(?:allowed|permitted)$|(?!.* (?:was|were|is|are) )[\w -]+in (?:your|any
        |the) \w+$))
        (?P<value>.+)""",
        against=True,
    ),
    constraint(
        "rule", rf"(?:no|skip|without)(?: the)? (?P<value>{STYLE})(?:,?$| in )", against=True
    ),
    constraint(
        "rule",
        r"""(?:use (?=(?:[\w-]+ ){1,2}(?:units|spelling|case|quotes|indentation|format)$
        |(?:celsius|fahrenheit|metric)$)|stick (?:to|with) (?!the (?:point|topic|plan|subject))
        |I (?:want|need|would like) (?=\w+ (?:answers|replies|responses)$)(?!more|some|the))
        (?P<value>.+)""",
    ),
    constraint("only", r"(?:use|suggest|recommend) only (?P<value>.+)"),
    constraint("rule", r"avoid (?P<value>[\w -]{3,40})$", against=True),
    constraint(
        "rule",
        r"""(?:(?:make sure|ensure)(?: that)?(?! (?:I|to)\b)|(?:I|we) (?:want|need|would like)
        (?= (?:all
        \ (?!of|the help)|every(?:thing to| \w+ )|your (?:answer|repl|response)))|be(?= (?:concise
        |brief|formal|blunt)$)) (?P<value>.+)""",
    ),
    constraint(
        "rule",
        r"""(?P<value>(?:(?:all|every|your) (?:[\w-]+ ){1,2}|(?:answer|repl|response)\w* )should
        (?P<no> not)? .+|it (?:must|has to|needs to) (?:be|cost|stay) (?:under|below
        |less than) .+)""",
    ),
    constraint(
        "rule", r"keep (?:(?:your|all|the|every) )*(?P<value>(?:answer|repl|respon|explan)\w* .+)"
    ),
    constraint(
        "rule",
        r"""(?!(?:it|that|this|those|these|he|she|they|there|what|which|who)\b
        |I |you (?!must (?!be|have))|.* (?:must|to) be (?:\w+ )?(?:proud|tired|happy|fun|great
        |amazing)\b)
        (?P<value>(?:(?!(?:a|it|I|how|that) )[\w'.+#/-]+ |^a ){1,7}?(?:must(?P<no> not| never)?(?= )
        |ha(?:s|ve) to(?= (?:be|run
        |work|stay|support|fit|use|have|hold)\b)
        |needs? to(?= (?:run on|work (?:on|with|off)\w*|support|fit|hold|have|stay)\b)
        |(?:cannot|may not|should not) (?=exceed|go over|be (?:shared|stored|more|longer|over))
        |(?:is|are) not allowed|should (?:always|never))
        (?! (?:have (?!an? |at |no |the |\d|\w+s\b|(?!\w*thing)\w+ing$)
        |feel|be (?:so|really|such|nice|hard|tough
        |\w+ing)\b)).+)""",
    ),
    constraint(
        "rule",
        r"(?:you (?:can|may)|feel free to|it is (?:fine|ok|okay) to) (?P<value>.+)",
        alone="never",
    ),
)
