"""The words and phrases that the English rules are built from."""

from moorline.memory.grammars import any_of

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
LANGUAGE = any_of("""
    english chinese mandarin cantonese french german spanish italian portuguese japanese korean
    russian arabic hindi dutch
""")
DIET = any_of("vegan vegetarian pescatarian pescetarian keto paleo halal kosher plant-based")
CONDITION = any_of("""
    diabetic diabetes coeliac celiac asthma asthmatic epilepsy epileptic pregnant breastfeeding
    colou?r-?_?blind blind deaf dyslexic dyslexia adhd autistic arthritis hypertension migraines
    high_blood_pressure gout ibs insomnia gluten-free dairy-free teetotal sober wheelchair
    \\w+_disease \\w+_syndrome \\w+_disorder (?:heart|medical|chronic)_\\w+ bad_(?:knee|back|hip)s?
    hard_of_hearing (?:motion|sea|car|travel)_?sick(?:ness)? (?:visually|hearing)_impaired
""")
JOB = any_of("""
    \\w{2,}(?:er|or|ist|ian) nurse chef cook student pilot architect analyst consultant accountant
    assistant agent attorney coach artist athlete mechanic surgeon judge intern dev ceo cto cfo coo
    vp president head lead chair entrepreneur executive parent mom mum dad veteran citizen resident
    graduate undergrad freshman senior retiree novice newbie paramedic midwife vet pm clerk
""")
NATIONALITY = r"(?-i:[A-Z][a-z]+(?:ian|[ie]can|ese|ish)|German|French|Dutch|Swiss|Greek|Thai)"
STANDING = any_of("""
    retired self-employed unemployed left-handed right-handed on_(?:maternity|parental)_leave
""")
ROLE = rf"""(?!(?:bit|little|lot|tad|big|huge|firm|sucker|one|only|other)\b)
    (?:[\w+#./-]+ ){{0,3}}?{JOB}(?: of [\w ]+?)?
    (?=$|[,.]| (?:at|in|for|with|who|and|by|from|on|\w+ing|based)\b)"""
NAME = r"(?-i:[A-Z][\w&'.-]*(?: [A-Z][\w&'.-]*){0,3})"
MONTH = any_of("""
    jan(?:uary)? feb(?:ruary)? march april may_\\d+ june july aug(?:ust)? sept?(?:ember)?
    oct(?:ober)? nov(?:ember)? dec(?:ember)? (?:mon|tues|wednes|thurs|fri|satur|sun)day
""")
FIGURE = rf"""(?:(?:on|at|in|by|for|about|around|under|only|up to|due|end of|the|next|this
    |last) ){{0,3}}
    (?:[$€£¥#]|Q?\d|{MONTH}\b|(?:tomorrow|(?<=next )\w+|two|three|four|five|six|ten)\b).*"""
COUNT = r"(?:\d\d?|two|three|four|five|six|seven|eight|nine|ten|twelve)"
MONEY = r"(?:[$€£¥]\d[\d,.]*k?|\d[\d,.]*(?:k| (?:dollars|euros|pounds|bucks|yuan|yen|quid)))\b"
TIMES = r"(?:(?:week(?:end|day|night)|morning|afternoon|evening|night|\w{3,6}day)s|\d\d? ?[ap]m)"
TOPIC = r"(?!(?:it|that|this|there|the|he|she|they|which|what|nothing)\b)[\w-]+(?: [\w-]+){0,2}?"
STYLE = any_of("""
    emojis? emoticons bullet_points bullets markdown jargon spoilers disclaimers pleasantries
    preambles? small_talk exclamation_(?:marks|points) em[-_]dashes
""")
THING = r"(?:(?!(?:and|that|is|was|I|we|you|it|to)\b)[\w'-]+ ){0,2}?"
OWNER = r"(?:my|our|the)"
IS = r"(?: is| are| will be|:)(?P<no> not)?"
MOVED = any_of("""
    changed moved slipped pushed postponed rescheduled raised increased lowered reduced dropped cut
    extended updated gone went bumped
""")
BECAME = rf"""(?: (?:has|have|is|was|got))?(?: been)? {MOVED}(?: up| down| back| forward)?
(?: from .+?)? (?:to|until)"""
ALTER = any_of("change move push raise increase lower reduce cut bump extend update set")
LIMIT = any_of("budget deadline due_date limit cap ceiling max maximum")
DETAIL = any_of("""
    name birthday address email phone number id time_?zone size pronouns username handle nationality
    language major code codename password passphrase type salary rent
""")
OCCASION = any_of("""
    meeting launch release wedding flight exam appointment interview party trip event demo review
    date price total headcount venue port version region database target dose
""")
AM = r"(?:am|are|is)"
WHO = rf"(?:I|we|my (?P<of>{KIN}))"
