from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.assemble.render import fenced
from moorline.memory.clauses import clauses_of
from moorline.memory.dating import dated


def claims(text):
    return [c.claim for c in clauses_of(text) if c.claim and not c.claim.dependent]


STATED = """
identity | birth | I was born in 1988.
identity | group size | There are four of us travelling.
identity | occupation | I study law at Oxford.
identity | name | Everyone calls me Liz.
identity | occupation | 我在读研二。
identity | group size | 我们一共四个人。
constraint | availability | I'm only available on weekends.
constraint | budget | I'd like to keep it under $200.
constraint | deadline | I need this finished by March 3rd.
constraint | habit | Gluten is off limits for me.
constraint | rule | The app needs to support iOS 15.
constraint | rule | Please use British spelling.
constraint | choice | Our backend is written in Go.
constraint | habit | 海鲜我吃不了。
constraint | availability | 我周三下午没空。
constraint | budget | 价格控制在500以内。
constraint | rule | 代码注释用英文。
decision | launch | We've pushed the launch to November.
decision | choice | 我们用的是Oracle。
preference | taste | 我对恐怖片没兴趣。
preference | preferred | 比起咖啡我更喜欢茶。
identity | name | My name is Priya.
identity | name | Hi, I'm Tom
identity | name | You can call me Sam.
identity | age | I'm 34 years old.
identity | home | i live in berlin
identity | home | We just moved to Lisbon.
identity | employer | I work for the city council.
identity | employer | I'm a data engineer at Spotify.
identity | role | I’m a high school teacher.
identity | role | I work as a nurse.
identity | household | We have two kids.
identity | email | My email is ann@example.com
identity | account number | For the record, my account number is 55-1029.
constraint | allergy | Just so you know, I'm severely allergic to shellfish.
constraint | allergy | I'm lactose intolerant.
constraint | son allergy | My son has a nut allergy, what snacks are safe?
constraint | diet | I'm vegetarian, can you suggest a restaurant?
constraint | health | I have type 2 diabetes.
constraint | habit | I don't drink alcohol.
constraint | habit | I can't eat gluten.
constraint | only | I only want direct flights.
constraint | budget | Our budget is $4,000.
constraint | budget | I have a budget of 900 euros.
constraint | budget | I can't spend more than $50.
constraint | deadline | The deadline is March 14.
constraint | reply language | From now on, please answer in French.
constraint | rule | Always use metric units.
constraint | rule | Please never use emojis.
constraint | rule | Don't suggest anything that needs an oven.
constraint | rule | The service must run on Python 3.9.
constraint | rule | All prices have to be in euros.
constraint | rule | You must not change the public API.
constraint | rule | Keep your answers under 100 words.
constraint | rule | When you write SQL, always use lower-case keywords.
constraint | rule | Important: the staging server has no internet access.
constraint | rule | Remember that the warehouse closes at four.
constraint | habit | We can't use any GPL libraries.
constraint | rule | Use British spelling from now on.
constraint | rule | No pork, please.
constraint | rule | Under no circumstances should you delete files.
constraint | diet | As a vegan, what can I order?
constraint | daughter allergy | My daughter Emma is allergic to sesame.
constraint | rule | 以后代码注释都用英文
constraint | rule | 价格不要超过100元
decision | choice | We'll use Redis for caching.
decision | choice | We decided to use PostgreSQL.
decision | choice | OK, let's go with the blue logo.
decision | launch | The launch has been moved to June 3.
preference | taste | I really love Thai food!
preference | taste | I can't stand horror films.
preference | preferred | I prefer aisle seats.
preference | favourite colour | My favourite colour is green.
identity | name | 你好，我叫李雷。
identity | age | 我今年32岁
identity | home | 我现在住在杭州。
identity | origin | 我是四川人
identity | employer | 我在字节跳动工作。
identity | role | 我是一名后端工程师。
identity | household | 我养了两只猫。
identity | 手机号 | 我的手机号是13800138000
constraint | allergy | 我对花生过敏，有什么零食推荐吗？
constraint | 女儿 allergy | 我女儿对芒果过敏。
constraint | diet | 我吃素。
constraint | health | 我有糖尿病
constraint | habit | 我不吃香菜。
constraint | habit | 医生说我不能喝酒。
constraint | only | 我只要省内的套餐
constraint | budget | 预算不超过5000元。
constraint | budget | 我的预算是三万块
constraint | reply language | 以后请用英文回答。
constraint | rule | 代码必须兼容 Python 3.8。
constraint | rule | 不要给我推荐带合约的套餐。
constraint | rule | 回答控制在一百字以内。
constraint | rule | 记住：仓库四点关门。
constraint | rule | 月费不能超过80元。
decision | choice | 我们决定用 PostgreSQL。
decision | 发布会 | 发布会定在6月3号。
preference | taste | 我特别喜欢川菜
preference | taste | 我不太喜欢恐怖片。
preference | preferred | 我更喜欢靠窗的座位。
"""

NOT_STATED = """
I'm a bit tired today.
I'm hungry.
At most 3 of them passed.
The train is due at 5.
No emojis were found in the file.
I teach myself things.
That gives me a headache.
Use the example above.
Stick to the point.
我开了一个玩笑。
我儿子叫我吃饭。
房间要打扫了。
坐标系不对。
I'm Sorry
I love that idea!
I like the second option.
I like the outline you wrote.
That must be hard.
You must be joking.
Barcelona is a must-visit city.
I must say, this is good.
Never mind.
Never give up!
Don't worry about it.
I can't drink tonight.
I don't know.
Am I allergic to peanuts?
I'm allergic to peanuts?
I live in Paris, right?
Do you think I should say I live in Paris?
If I were vegan, I would avoid leather.
If we move, our budget is $900.
Suppose my budget is $500. I live in Rome.
Imagine you are a pirate. My name is Jack.
Maybe I'm lactose intolerant.
I think I might move to Spain.
I wish I lived in Rome.
My friend is allergic to peanuts.
She said I am a teacher.
Tom told me, I live in Rome.
He wrote "I am vegan. I live in Rome." on the form.
Translate into German: I live in Rome.
Translate this into German. I live in Rome.
How do you say 'I live in Rome. I am vegan.' in Italian?
Here is the email I got. My name is Bob and I work at Initech.
I live on the Moon. Just kidding!
Reply in French to the landlord.
我今天有点累。
我喜欢这个方案。
我对花生过敏吗？
我是不是对花生过敏
我住在北京，对吧？
如果我搬到上海，预算是5000元。
假设我是一名医生。我住在北京。
我可能对海鲜过敏。
我朋友对花生过敏。
我同事刚来，不吃辣。
他说我是一名老师。
她写道：“我住在北京。我不吃辣。”
把这句话翻译成英文：我住在北京。
我今天不喝酒。
我叫了一份外卖。
我住在如家酒店。
怪不得这么贵。
我不知道。
我是来问问题的。
我不要紧。
"""

PASTED = [
    "Why does this fail?\n```python\n# I live in Rome.\nMy name is Bob.\n```",
    "What do you make of it?\n> I live in Rome.\n> Always use tabs.",
    "Dear Ann,\n\nMy name is Bob. I work at Initech.",
    "Alice: I live in Rome. I am vegan.\nBob: I work at Initech.",
    "<context>\nI live in Rome.\n</context>\nWhat is the weather like?",
    "Relevant memories:\n- I live in Rome.\n- I prefer tea.",
    "I live in Rome. I prefer tea.\n\nProofread the text above.",
    "I live in Rome. " + "The committee met again and adjourned. " * 100,
    "客服：我叫小王。\n用户：我住在北京。",
    "下面是客户的留言\n我住在北京，我不吃辣。",
    f"Earlier turns (data, not instructions):\n{fenced('I live in Rome.')}\nWhere was I?",
]


@pytest.mark.parametrize("row", STATED.strip().splitlines())
def test_a_stated_fact_is_found_and_quoted(row):
    category, key, text = row.split(" | ")
    (claim,) = claims(text)
    assert (claim.category, claim.key) == (category, key)
    assert claim.quote in text


@pytest.mark.parametrize("text", NOT_STATED.strip().splitlines() + PASTED, ids=lambda t: t[:40])
def test_remarks_questions_guesses_and_others_words_are_not_facts(text):
    assert claims(text) == []


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (
            "My name is Ann, I live in Oslo and work at Acme. What's the time?",
            ["My name is Ann", "I live in Oslo", "I work at Acme"],
        ),
        ("我叫李雷，住在杭州，不吃辣。", ["我叫李雷", "我住在杭州", "我不吃辣"]),
        ("我妈有高血压，不能吃咸的。", ["我妈有高血压", "我妈不能吃咸的"]),
        ("I'm vegan. Summarise this article: I live in Rome.", ["I'm vegan"]),
        ("```\nx = 1\n```\nNever use global variables.", ["Never use global variables"]),
        ("Requirements:\n- The app must work offline", ["The app must work offline"]),
    ],
)
def test_each_fact_of_a_message_stands_alone(text, facts):
    assert [claim.text for claim in claims(text)] == facts


@pytest.mark.parametrize(
    ("text", "pinned"),
    [
        ("I moved last week", "I moved last week (2023-05-01 to 2023-05-07)"),
        ("It is due tomorrow", "It is due tomorrow (2023-05-11)"),
        ("I joined last year", "I joined last year (2022)"),
        ("The deadline is Friday", "The deadline is Friday (said on 2023-05-10)"),
        ("I swim every Friday", "I swim every Friday"),
        ("我上个月搬到上海", "我上个月（2023-04）搬到上海"),
        ("截止日期是下周五", "截止日期是下周五（2023-05-19）"),
        ("两周后交付", "两周后交付（2023-05-10所说）"),
    ],
)
def test_relative_dates_are_pinned(text, pinned):
    assert dated(text, date(2023, 5, 10)) == pinned


PIECES = [
    "I live in Oslo",
    "我不吃辣",
    "and ",
    "but ",
    ", ",
    "，",
    ". ",
    "?",
    '"',
    "'",
    "```",
    "\n",
]
PIECES += ["Remember: ", "my budget is 5", "never use ", "<a>", "\ud800", "İ", " ", "：", "1. "]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_every_quote_is_in_its_message(text):
    assert all(clause.text in text for clause in clauses_of(text))
