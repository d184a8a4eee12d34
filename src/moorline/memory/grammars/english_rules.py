"""How English states a constraint, a decision, a preference or who someone is."""

from moorline.memory.grammars import any_of, constraint, decision, identity, preference

COMMANDS = any_of("""
    add address analyse analyze answer apply ask assume avoid book build buy calculate call change
    check cite commit compare confirm contact convert create debug delete deploy design develop
    disclose draft draw edit email end explain export fix format generate give implement import
    include install keep list log make mention merge migrate modify name offer organise organize
    outline output plan prefer prepare print promise propose provide push put quote recommend
    refactor refer remove rename reply respond return reveal review rewrite run schedule send set_up
    share show sign speak spell start stick store suggest summarise summarize teach tell test touch
    translate treat update use wrap write
""")
KIN = any_of("""
    wife husband partner son daughter kid kids child children baby mum mom mother dad father brother
    sister girlfriend boyfriend dog cat
""")
_LANGUAGE = any_of("""
    english chinese mandarin cantonese french german spanish italian portuguese japanese korean
    russian arabic hindi dutch
""")
_DIET = any_of("vegan vegetarian pescatarian pescetarian keto paleo halal kosher plant-based")
_CONDITION = any_of("""
    diabetic diabetes coeliac celiac asthma asthmatic epilepsy epileptic pregnant breastfeeding
    colou?r-?_?blind blind deaf dyslexic dyslexia adhd autistic arthritis hypertension migraines
    high_blood_pressure gout ibs insomnia gluten-free dairy-free teetotal sober wheelchair
    \\w+_disease \\w+_syndrome \\w+_disorder (?:heart|medical|chronic)_\\w+ bad_(?:knee|back|hip)s?
""")
_JOB = any_of("""
    \\w{2,}(?:er|or|ist|ian) nurse chef cook student pilot architect analyst consultant accountant
    assistant agent attorney coach artist athlete mechanic surgeon judge intern dev ceo cto cfo coo
    vp president head lead chair entrepreneur executive parent mom mum dad veteran citizen resident
    graduate undergrad freshman senior retiree novice newbie paramedic midwife vet pm clerk
""")
_ROLE = rf"""(?!(?:bit|little|lot|tad|big|huge|firm|sucker|one|only|other)\b)
    (?:[\w+#./-]+ ){{0,3}}?{_JOB}(?: of [\w ]+?)?
    (?=$|[,.]| (?:at|in|for|with|who|and|by|from|on|\w+ing|based)\b)"""
_NAME = r"(?-i:[A-Z][\w&'.-]*(?: [A-Z][\w&'.-]*){0,3})"
_MONTH = any_of("""
    jan(?:uary)? feb(?:ruary)? march april may_\\d+ june july aug(?:ust)? sept?(?:ember)?
    oct(?:ober)? nov(?:ember)? dec(?:ember)? (?:mon|tues|wednes|thurs|fri|satur|sun)day
""")
_FIGURE = rf"""(?:(?:on|at|in|by|for|about|around|under|only|up to|due|the|next|this|last) ){{0,3}}
    (?:[$€£¥#]|\d|{_MONTH}\b|(?:tomorrow|(?<=next )\w+|two|three|four|five|six|ten)\b).*"""
_THING = r"(?:(?!(?:and|that|is|was|I|we|you|it|to)\b)[\w'-]+ ){0,2}?"
_OWNER = r"(?:my|our|the)"
_IS = r"(?: is| are| will be|:)(?P<no> not)?"
_MOVED = any_of("""
    changed moved slipped pushed postponed rescheduled raised increased lowered reduced dropped cut
    extended updated gone went bumped
""")
_BECAME = rf"""(?: (?:has|have|is|was|got))?(?: been)? {_MOVED}(?: up| down| back| forward)?
(?: from .+?)? (?:to|until)"""
_ALTER = any_of("change move push raise increase lower reduce cut bump extend update set")
_LIMIT = any_of("budget deadline due_date limit cap ceiling")
_DETAIL = any_of("""
    name birthday address email phone number id time_?zone size pronouns username handle nationality
    language major code codename password passphrase type salary rent
""")
_OCCASION = any_of("""
    meeting launch release wedding flight exam appointment interview party trip event demo review
    date price total headcount venue port version region database target dose
""")
AM = r"(?:am|are|is)"
_WHO = rf"(?:I|we|my (?P<of>{KIN}))"

RULES = (
    # Who the writer is
    identity("name", r"my name is (?P<value>\w.*)", sole=True),
    identity(
        "name",
        rf"(?:(?:you can )?call me|I go by|I am called) (?!{_MONTH})(?P<value>{_NAME})",
        sole=True,
    ),
    identity(
        "name",
        r"""I am (?!sorry|fine|good|ok|back|done|ready)(?P<value>(?-i:[A-Z][a-z]+(?<!ish|ese|can
        |ian)(?: [A-Z][a-z]+)?))(?:$|,)""",
    ),
    identity(
        "age", rf"{_WHO} (?:{AM}|turned) (?P<value>\d\d?)(?: years? old\b|$|,| and)", sole=True
    ),
    identity(
        "home",
        rf"""{_WHO} (?:lives?|reside|{AM} (?:living|based|located)|(?:have )?(?:lived|been
        \ living)(?=.* (?:for|since) )) (?:in|at|near|out of) (?P<value>
        (?!an? |the (?-i:[a-z])).+)""",
        sole=True,
    ),
    identity(
        "home",
        rf"""{_WHO} (?:ha(?:ve|s) )?(?:moved|relocated)(?: back)?(?: from .+?)? to
        \ (?P<value>(?:the )?{_NAME})""",
        sole=True,
        changed=True,
    ),
    identity("origin", rf"I (?:am|come) from (?P<value>(?:the )?{_NAME})", sole=True),
    identity(
        "employer",
        r"""I (?:work|am working|am employed|have (?:worked|been working)(?=.* (?:for|since) ))
        \ (?:at|for|by) (?P<value>(?!home|night|least|about|\d|an? (?:while|few|bit)).+)""",
        sole=True,
    ),
    identity(
        "employer",
        rf"""I (?:have )?(?:joined(?= {_NAME}(?:$|,| as| last| this| in| \w+ \w+ ago| yest))
        |started (?:work(?:ing)? )?at|(?:started|got|took|accepted|have) a (?:new )?
        (?:job|position|role)(?: as .+?)? (?:at|with)|(?:switched|changed) jobs to)
        \ (?P<value>{_NAME})""",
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
        rf"I (?:am|work as|serve as) (?:an? |the )?(?P<value>{_ROLE} (?:at|for) {_NAME})",
    ),
    constraint(
        "diet",
        rf"""{_WHO} (?:{AM}|follows?|keeps?|eats?|went|(?:have )?(?:been|gone|become)|became)
        (?: on)?(?: an?)?(?: strict)? (?P<value>{_DIET})\b""",
    ),
    identity(
        "role",
        rf"""I (?:am (?:an?|the)|(?:work|am working|serve|volunteer) as(?: an?| the)?)
        \ (?P<value>{_ROLE})""",
    ),
    identity(
        "role",
        rf"I (?:became|(?:was|got|have been) promoted to)(?: an?)? (?P<value>{_ROLE})",
        changed=True,
    ),
    identity(
        "business",
        r"""(?:I|we) (?:run|own|manage) an? (?P<value>(?:[\w-]+ ){0,3}
        (?:shop|store|business|company|agency|studio|restaurant|cafe|bakery|team|startup))\b""",
    ),
    identity("languages", rf"I speak (?P<value>{_LANGUAGE}\b.*)", alone="either"),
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
    # What their health or circumstances rule out
    constraint("allergy", rf"{_WHO} {AM} (?:\w+ly )?(?:allergic|intolerant) to (?P<value>.+)"),
    constraint(
        "allergy",
        rf"""{_WHO} (?:ha(?:ve|s)|{AM}) (?:an? )?(?:severe |serious |mild |bad )?
        (?:allerg(?:y|ies) to |(?=[\w -]{{3,30}}[ -](?:allerg|intoleran)))
        (?P<value>.+?)(?:[ -](?:allerg|intoleran)|$)""",
    ),
    constraint(
        "health",
        rf"""{_WHO} (?:{AM}|ha(?:ve|s)|suffers? from|uses?|(?:was|have been) diagnosed with)
        \ (?:an? |in a )?(?:[\w-]+ ){{0,2}}?(?P<value>{_CONDITION})\b""",
    ),
    constraint(
        "medication",
        rf"""{_WHO} (?:{AM} (?:on|taking)|takes?) (?P<value>blood thinners|antidepressants
        |medication for .+|\w{{3,}}(?:arin|ormin|statin|pril|olol|sartan|ulin|xine|azole))\b""",
    ),
    constraint(
        "fear",
        rf"""{_WHO} (?:ha(?:ve|s) an? (?:\w+ )?(?:fear|phobia)|{AM} (?:afraid|terrified|scared))
        \ of (?P<value>.+)""",
    ),
    constraint(
        "habit",
        rf"""{_WHO} (?:(?:can|will) )?(?:(?:eat|drink|consume|wear|tolerate)s? (?=\w)
        |(?<=will )(?:consider|buy|watch) |(?:use|afford)\s
        |(?:have|own) (?=an? (?!clue|idea|preference|question|problem|choice|budget)\w+$)
        |want (?=any\w* )
        |(?=(?:drive|swim|smoke|drink|fly)(?:$|,| at all| because| due)))(?P<value>.+)""",
        alone="denied",
    ),
    constraint(
        "habit",
        rf"""{_WHO} (?:(?:must|have to|need to|always) )?(?:avoids?|refuses? to|(?:stay|steer)
        \ (?:away from|clear of)|{AM} not allowed to|(?:gave up|quit|stopped)(?= \w+ing))
        \ (?P<value>.+)""",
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
        r"""(?:I|we) (?:(?:have|am on|are on) a (?:\w+ )?budget of|have an?(?= \S*\d\S* budget)
        |can spend(?: up to| at most)?) (?P<value>(?:\w+ )?[$€£¥]?\d.*)""",
        sole=True,
    ),
    constraint(
        "budget",
        r"(?:I|we) can (?:spend|pay|go) (?:more than|over|above) (?P<value>[$€£¥]?\d.*)",
        sole=True,
        against=True,
        alone="denied",
    ),
    # Named values, and changes to them
    preference("", rf"my (?P<of>favou?rite {_THING}\w+){_IS} (?P<value>.+)", sole=True),
    constraint(
        "",
        rf"""(?:{_OWNER} )?(?P<of>{_THING}{_LIMIT}(?: for {_THING}\w+)?){_IS}
        \ (?P<value>{_FIGURE})""",
        sole=True,
    ),
    identity(
        "",
        rf"""(?:my|our) (?P<of>{_THING}{_DETAIL}){_IS}
        \ (?P<value>{_FIGURE}|(?-i:[A-Z]).*|\S*[\d@/-].*|(?!\w+(?:ing|ed)\b)\w+$)""",
        sole=True,
    ),
    decision(
        "",
        rf"""{_OWNER} (?P<of>{_THING}(?:{_OCCASION}|{_DETAIL})){_IS}(?: (?:set|scheduled))?
        \ (?P<value>{_FIGURE}|(?-i:[A-Z]).*|\S*\d.*)""",
        sole=True,
    ),
    decision(
        "",
        rf"(?:{_OWNER} )?(?P<of>{_THING}[\w-]+?){_BECAME} (?P<value>{_FIGURE})",
        sole=True,
        changed=True,
    ),
    decision(
        "",
        rf"""(?:let us |(?:I|we) (?:have )?)?(?:{_ALTER}(?:e?d)? (?:it|that|{_OWNER}
        \ (?P<of>{_THING}[\w-]+))(?: up| down| back)?(?: from .+?)? to|make (?:it|that))
        \ (?P<value>{_FIGURE}|{_NAME})""",
        sole=True,
        changed=True,
        alone="never",
    ),
    decision(
        "",
        rf"(?:it is|{_OWNER} (?P<of>{_THING}\w+) (?:is|are)) (?P<value>{_FIGURE})",
        sole=True,
        alone="never",
    ),
    # What they have settled on
    decision(
        "choice",
        r"""(?:(?:I|we) (?:have )?(?:decided|agreed|settled|opted)(?: on| to| that| for)?
        (?= (?!to (?:try|take a|give|check)))|we (?:have )?(?:chose|chosen|picked)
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
        rf"""(?:we|our (?:team|company|project|app|stack|backend|codebase))
        \ (?:uses?|(?:are|is) using|runs? on) (?P<value>{_NAME}.*)""",
        alone="either",
    ),
    # What they like
    preference(
        "preferred",
        r"""(?:I|we) (?:(?:would |always )?prefer|prioriti[sz]e|have a (?:\w+ )?preference for)
        (?P<no> not)? (?P<value>.+)""",
        alone="either",
    ),
    preference(
        "taste",
        r"""I (?:like|love|enjoy|adore|care for|am (?:into|fond of|keen on
        |a (?:big |huge )?fan of)) (?!the (?-i:[a-z])|")(?P<value>.+)(?<! idea)$""",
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
    preference("taste", r"I can (?:stand|bear) (?P<value>.+)", alone="denied"),
    # What they ask of every answer
    constraint(
        "reply language",
        rf"""(?:(?:always|only) )?(?:answer|reply|respond|speak|talk|write)(?: to)?(?: me)?
        (?: only)?(?: in)? (?P<value>{_LANGUAGE})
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
        |avoid (?=using)|no (?=[\w -]+(?:allowed|permitted|in (?:your|any|the) \w+)$))
        (?P<value>.+)""",
        against=True,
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
        "rule", r"keep (?:(?:your|all|the|every) )*(?P<value>(?:answer|repl|response)\w* .+)"
    ),
    constraint(
        "rule",
        r"""(?!(?:it|that|this|those|these|he|she|they|there|what|which|who)\b
        |I |you (?!must (?!be|have))|.* (?:must|to) be (?:\w+ )?(?:proud|tired|happy|fun|great
        |amazing)\b)
        (?P<value>(?:(?!(?:a|it|I|how|that) )[\w'.+#/-]+ |^a ){1,7}?(?:must(?P<no> not| never)?(?= )
        |ha(?:s|ve) to(?= (?:be|run
        |work|stay|support|fit|use)\b)|(?:cannot|may not|should not) (?=exceed|go over|be (?:more
        |longer|over))|(?:is|are) not allowed|should (?:always|never))
        (?! (?:have (?!an? |at |no |the |\d|\w+s\b)|feel|be (?:so|really|such|nice|hard|tough
        |\w+ing)\b)).+)""",
    ),
    constraint(
        "rule",
        r"(?:you (?:can|may)|feel free to|it is (?:fine|ok|okay) to) (?P<value>.+)",
        alone="never",
    ),
)
