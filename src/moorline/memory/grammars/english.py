"""How English joins clauses, asks, hedges and denies."""

import re

from moorline.memory.grammars import Grammar, Plain, any_of, pattern
from moorline.memory.grammars.english_rules import RULES
from moorline.memory.grammars.english_words import AM, COMMANDS, KIN

_SHORT_FORMS = {
    **{"can't": "cannot", "won't": "will not", "let's": "let us", "it's": "it is"},
    **{
        "name's": "name is",
        "budget's": "budget is",
        "n't": " not",
        "'m": " am",
        "'re": " are",
        "'ve": " have",
    },
    **{"'ll": " will", "'d": " would"},
}
_SHORT_FORM = pattern("|".join(_SHORT_FORMS))
_ADVERBS = any_of("""
    really actually strongly also now currently still just absolutely definitely much generally
    usually strictly totally recently finally personally truly simply already quite very originally
    mostly mainly normally typically (?<=have_)since
    please again any_?more any_longer these_days both all(?=_agreed)
""")
_ADVERB = pattern(rf""" {_ADVERBS}\b""")
_DIRECT_FORMS = (
    (pattern(r"^as (?=an? )|^being "), "I am "),
    (pattern(r"^(?:(?:every\w+|people|friends) calls? me|address me as) "), "call me "),
    (pattern(r"^((?:I|we) have) got\b"), r"\1"),
    (pattern(r"^(I|we) would rather\b"), r"\1 prefer"),
    (pattern(rf"^(my {KIN}),? (?-i:[A-Z][a-z]+),?(?= )"), r"\1"),
    (pattern(r"^under no circumstances (?:should you |may you )?"), "never "),
    (pattern(r"^no (?!thank)(?:more )?(.+?),? please$"), r"avoid \1"),
    (pattern(r"^only (\w+ .+?),? please$"), r"I only want \1"),
)
_NEGATION = pattern(
    rf"""^((?:I|we|my {KIN})(?: {AM})?) (?:(?:do|does) not|no longer|never|not(?! allowed)
    |(can|will) ?(?:not|no longer|never)|(used to)) """
)


def _plain(clause: str) -> Plain:
    text = _SHORT_FORM.sub(lambda short: _SHORT_FORMS[short[0].lower()], clause)
    for roundabout, direct in _DIRECT_FORMS:
        text = roundabout.sub(direct, text)
    text = _ADVERB.sub("", text)
    if not (negation := _NEGATION.match(text)):
        return Plain(text, denied=False, past=False)
    subject, modal, past = negation.groups()
    rest = re.sub("^be ", "am ", text[negation.end() :])
    return Plain(" ".join(filter(None, (subject, modal, rest))), denied=True, past=bool(past))


_ASKING = r"""(?:what|how|why|where|which|who|when(?= (?:is|do|can|should|will)\b)|any\b
    |(?:can|could|would|will|should|do|does|did|is|are|am|have)(?:n't)?
    \ (?:you|I|we|it|there|that|this|they|the|my)\b)"""
_VERB = any_of("""
    work live am have love like hate prefer dislike avoid use don't do_not can't cannot never moved
    joined won't will_not will_only refuse no_longer
""")
_PERSON = r"(?:I|we|my|our|please|let's|the (?:\w+ ){1,2}(?:is|has|must))\b"

_FILLERS = any_of("""
    and but so because though although also oh ok okay well hi hello hey yes yeah no(?=,) sorry wait
    actually anyway btw fyi ps by_the_way just_so_you_know for_context honestly personally now
    currently these_days nowadays please plus again great thanks update correction edit background
    context good_news unfortunately alright then on_second_thoughts? change_of_plans?
    as_I_(?:said|mentioned)(?:_before|_earlier)? like_I_said to_be_(?:clear|honest) one_more_thing
    one_thing heads_up just_to_flag for_what_it's_worth
    scratch_that I_changed_my_mind yesterday last_(?:week|month|year) due_to_[\\w\\s]+,
    since(?=_I(?:'m|_am|_have)\\b) as(?=_I(?:'m|_am)\\b)
""")

GRAMMAR = Grammar(
    joint=pattern(
        rf"""; | [-–—]+ |—|(?<!\beven),? (?=(?:and|but|so|because|though|although)
        \ (?:now |these days )?(?:{_PERSON}|{_ASKING}))|, (?!please\W*$)(?=(?:now )?{_PERSON}
        |{_ASKING}
        |and (?:the|he|she|it|an?) |s?he |(?:so|and|but) (?:it|don't|never|always|make)\b|make (?:it
        |that)|it's|call me|help me)
        |,? (?=(?:and|but) (?:(?:now|also) )?{_VERB} )|(?<=[a-z]), (?=(?:work|live) )"""
    ),
    lead=pattern(rf"""(?:{_FILLERS}(?:[,:!]+ *| +|$))*"""),
    stress=pattern(
        r"""(?:(?:remember|note|keep in mind|bear in mind|don't forget|do not forget)
        (?: that\b| this(?=:)|(?=[:,])|(?= (?:I|we|my|our|to always|to never)\b))
        |(?:(?:this is |it's |it is )?(?:very |really )?important|reminder|(?:hard |one )?
        (?:rule|constraint|requirement))(?=:)|it(?:'s| is) (?:very )?important that(?= you)
        |for the record
        |from now on|going forward|in (?:the )?future(?=,? (?:please|always|never|don't|use))
        |for all (?:future )?(?:answers|replies|responses))[:,]? *(?:please |to )?"""
    ),
    lasting=pattern(rf"^{COMMANDS} .* (?:from now on|going forward|at all times|every time)$"),
    question=pattern(rf"^{_ASKING}"),
    unreal=pattern(
        r"""^(?:if(?! (?:you|I ask)[^,]*, (?:always|never))|unless|what if|even if|once|when I
        |in case|I wish|for (?:example|instance))\b
        |\b(?:said|says|told \w+|tells \w+|claims?|thinks|wrote|asked|dreamt|dreamed)\b"""
    ),
    hedge=pattern(
        r"""\b(?:maybe|perhaps|probably|possibly|might|I think|I guess|not sure|(?:I|am) (?:kind
        |sort) of)\b"""
    ),
    fleeting=pattern(
        r"""\b(?:today|tonight|this (?:morning|afternoon|evening|time|once|one)|right now|yet
        |for now|at the moment|here$|lol|haha)\b"""
    ),
    subject=pattern(rf"(?:I|we|my {KIN})\b"),
    elided=pattern(rf"(?:also )?{_VERB} "),
    vague=pattern(
        r"""(?:to )?(?:\w+ing |use |do |add |include |change )?(?:it|its|that|this|these|those|them
        |they|you|your|him|her|his|their|how|what|when|where|why|such|both|one|me|give up|all (?:of
        |the)
        |to (?:think|hear|know|see)|the (?:idea|sound|way|look|thought|suggestion|concept|tip|fact
        |first|second|third|last|latter|former|option|one)s?|option \w+)\b"""
    ),
    tail=pattern(
        r"""(?:,? (?:because|due to|since|as|so|when|but|which|though|instead|rather|over(?! \d)
        |too|with my|for (?:\w+ ){1,2}(?:years|months)|(?:last|this) (?:week|month|year)
        |yesterday|from now on|going forward|after all|at all)\b|, (?:not|and)\b|[.!]*$).*"""
    ),
    rival=pattern(
        r"""(?:\b(?:instead of|rather than|over(?! \d| to))|, not
        |\b(?:switch|mov|chang|migrat|relocat)\w* (?:\w+ ){0,3}?from(?= .+ to ))
        \ (?P<rival>.+?)(?= to | for |[,.]|$)"""
    ),
    news=pattern(
        r"""\b(?:now|instead|actually|any ?more|no longer|these days|nowadays|changed?|correction
        |update|second thoughts?|scratch that|after all|going forward|sorry|I meant|new)\b"""
    ),
    addition=pattern(r"\b(?:also|too$|as well|second|another|in addition|on the side|part-time)"),
    plain=_plain,
    rules=RULES,
)
