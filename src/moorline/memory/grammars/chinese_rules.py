"""How Chinese states a constraint, a decision, a preference or who someone is."""

from moorline.memory.grammars import any_of, constraint, decision, identity, preference

KIN = any_of("""
    老婆 老公 妻子 丈夫 爱人 对象 女朋友 男朋友 儿子 女儿 孩子 小孩 宝宝 爸爸 妈妈 爸妈 父母 父亲
    母亲 爸 妈 哥哥 姐姐 弟弟 妹妹 爷爷 奶奶 猫 狗
""")
_WHO = rf"(?:我们|我(?:[的家]?(?P<of>{KIN}))?)"
_JOB = any_of("""
    师 员 生 家 手 者 长 官 工 用户 理 监 管 问 授 士 警察 律师 会计 司机 老板 编辑 翻译 导演 主播
    主任 前端 后端 运营 销售 开发 运维 测试 设计 客服 助理 司长 宝妈 创始人 负责人 合伙人 董事 CEO
    CTO CFO HR
""")
_ONE_LETTER_JOB = "[师员生家手者长官工户]"
_SURNAME = "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐韩冯邓曹彭曾萧田董潘袁蔡蒋]"
_ROLE = rf"(?!来|想|要|说|在|从|因为|为了|觉得|不|真|第一次)[\w +#]{{0,12}}{_JOB}"
LANGUAGE = any_of("中文 汉语 英文 英语 日文 日语 韩语 法语 德语 西班牙语 粤语 简体中文 繁体中文")
_CONDITION = any_of("""
    糖尿病 高血压 低血糖 高血脂 心脏病 哮喘 痛风 胃病 肾病 癫痫 色盲 色弱 抑郁症 鼻炎 关节炎 怀孕
    孕妇 哺乳期 控糖 轮椅 恐高 晕车 晕船 乳糖不耐受? (?:膝盖|腰|腿脚|肠胃|胃|肾|心脏)不太?好
""")
_NUMBER = r"(?:\d|[一二两三四五六七八九十百千]+[万千百元块个天岁月号点人位折年])"
_FIGURE = rf"""(?:大概|大约|约|最多|只有|不超过|每月|每人|在)*\s?
    (?:[¥￥$]|{_NUMBER}|[上下这本]个?(?:周|月|星期)|周[一二三四五六日末]|星期|[明后今][天年]
    |[月年]底|(?:[上中下]午|[早晚]上){_NUMBER}).*"""
_OWNER = r"(?:我们|咱们|我|这次|本次|这个)?的?"
_THING = r"(?:(?![我你他她它这那是的了不想要找])[\w]|(?<=\w)的){0,8}?"
_LIMIT = any_of("预算 截止日期 截止时间 截止 交付日期 期限 上限 限额 deadline")
_DETAIL = any_of("""
    名字 生日 地址 邮箱 电话 号码 号 时区 尺码 用户名 昵称 专业 母语 血型 密码 暗号 口令 代号 工资
    月薪 房租 套餐 ID
""")
_OCCASION = any_of(
    "会议 婚礼 航班 考试 面试 年会 发布会 上线 上线时间 日期 总价 人数 端口 版本 数据库"
)
_CHANGED = any_of("改 换 变 调 调整 变更 更新 更改")
_MOVED = any_of("提高 增加 加 涨 升 提 降 降低 减 减少 砍 缩减 推迟 延 延期 延后 提前 挪 推")
_BECAME = rf"(?:从.+?)?(?:{_CHANGED}[成为到]|改(?=[下本]?(?:周|星期))|{_MOVED}[到至])了?"
_WHEN = r"(?:(?:周末|工作日|(?:周|星期)[一二三四五六日天]|[早晚]上|[上中下]午|白天){1,3})"
_ALWAYS = r"(?:始终|一律|总是|永远|每次都?|务必|一定要|必须|统一|全部|都)"
_ANSWER = r"(?:回答|回复|答案|输出)"
_ACT = any_of(
    "用 使用 加 带 推荐 提 提到 出现 写 发 给 改 修改 动 删 叫 称呼 透露 包含 解释 超过 编造"
)

RULES = (
    # Who the writer is
    identity(
        "name",
        r"""(?:我叫|我的?名字[是叫]|(?:你可以|可以|就)?(?:叫|称呼)我)
        (?!了|的|你|他|她|外卖|车|起床|一[下声]|去|来)(?P<value>[a-z ]{2,20}|\w{2,4}?)
        (?:就[行好].?)?$""",
        sole=True,
    ),
    identity(
        "age", rf"{_WHO}(?:今年)? ?(?P<value>\d\d?|[一二两三四五六七八九十]{{1,3}}) ?岁", sole=True
    ),
    identity(
        "home",
        rf"{_WHO}家?(?:住在|居住在|定居在?|常住|(?<=家)住)(?!.*(?:酒店|宾馆))(?P<value>.+)",
        sole=True,
    ),
    identity(
        "home",
        rf"""{_WHO}(?:家在|住(?![的了得过院一这那])|在(?=.+(?:生活|定居)$))(?P<value>\w{{2,6}}?)
        (?:生活|定居)?(?<![店馆宿])$""",
        sole=True,
    ),
    identity(
        "home",
        rf"""{_WHO}(?:[全一]?家人?)?(?:上个?月|上周|去年)?(?:从.+?)?搬家?[到去来回]了?
        (?P<value>.+?)(?:住|[来去])?$""",
        sole=True,
        changed=True,
    ),
    identity(
        "origin",
        r"""我(?:来自|老家(?:[是在]|(?=(?![好很挺])\w{2,3}的$))|是(?=(?![一个好坏新本])\w{2,3}(?<![的责始伙轻年器])人$))
        (?P<value>.+?)[人的]?$""",
        sole=True,
    ),
    identity(
        "employer",
        r"""我(?:在(?!家|找)(?=.+(?:工作|上班|任职|就职)$)|就职于|任职于)(?P<value>.+?)(?:工作|上班
        |任职|就职)?$""",
        sole=True,
    ),
    identity(
        "employer",
        r"""我(?:从.+?)?(?:跳槽[到去]|入职|换工作[到去]|[去到](?=.+(?:工作|上班)$))了?
        (?P<value>\w.+?)(?:工作|上班)?$""",
        sole=True,
        changed=True,
    ),
    identity(
        "employer",
        r"我(?:从(?=.+[离辞]职)|离开了?)(?P<value>.+?)(?:[离辞]职)?$",
        against=True,
        alone="never",
    ),
    identity("name", r"我改名[叫为成](?P<value>\w{2,4})$", sole=True),
    identity("name", rf"我是(?P<value>{_SURNAME}\w{{1,2}})(?<![人的])(?<!{_ONE_LETTER_JOB})$"),
    identity("home", r"我(?:人在|base ?在?)(?P<value>\w{2,4})$", sole=True),
    identity("surname", r"我(?:免贵)?姓(?P<value>\w{1,2})$", sole=True),
    identity(
        "name",
        rf"我[的家]?(?P<of>{KIN})(?:名字)?叫(?![我你他她了起得个])(?P<value>\w{{2,3}})$",
        sole=True,
    ),
    identity("birth", r"我是?(?P<value>\d{2,4} ?年)(?:的|出?生的?)$", sole=True),
    identity("home", r"坐标(?![系轴点是为])(?P<value>[\u4e00-\u9fff]{2,4})$", sole=True),
    identity("standing", r"我是?个?(?P<value>退休|失业|待业|自由职业|左撇子|全职妈妈|上夜班)$"),
    identity(
        "occupation",
        rf"""{_WHO}(?P<value>(?:在\w{{0,8}}?)?[读上念](?:[研博大高初][一二三四]|[一二三四五六]年级
        |研|博|大学|高中|初中|小学|幼儿园)|在\w{{2,8}}[读上念][书学]|学的是\w{{2,6}}|是学\w{{2,6}}的)$""",
    ),
    identity("business", r"我们?(?:开了?|经营着?)一?[家个间](?P<value>\w{1,6}(?:店|馆|厂|公司))$"),
    identity(
        "group size",
        r"""我们(?:团队|家|一家|一行)?(?:一共|总共|共)?[有是]?
        (?P<value>[\d两三四五六七八九十]+ ?(?:个?人|口人?))$""",
        sole=True,
    ),
    identity(
        "setup",
        r"""我(?:开的是|的?(?:电脑|手机|车|系统)是)(?![坏好新旧借公不]|玩笑)
        (?P<value>[\w ]{2,16})$""",
    ),
    identity("role", r"我(?:是[做搞干](?=.+的$)|从事)(?P<value>\w{2,8}?)(?:的|工作|行业)?$"),
    identity(
        "setup", r"我(?:用的是|[用写]\s?(?=(?-i:[A-Z])[\w.+# ]*(?<=[ -~])$))(?P<value>.{2,20})$"
    ),
    identity("employer", rf"我在(?P<value>.{{2,12}}(?:当|做|担任){_ROLE})$"),
    constraint(
        "diet",
        rf"{_WHO}(?:是一?[个名]?|吃|只吃)(?P<value>纯?素|清真|穆斯林)(?:食|食者|食主义者|的)?$",
    ),
    identity("role", rf"我(?:是|的职业是|担任|兼任|做)一?[个名位]?(?P<value>{_ROLE})的?$"),
    identity(
        "role",
        rf"我(?:转行|转岗|升职|晋升|升|改行)(?:做|当|成|为|任)?了?(?P<value>{_ROLE})$",
        changed=True,
    ),
    identity("marital status", r"我是?(?P<value>结婚|已婚|单身|离婚|未婚)$", sole=True),
    identity(
        "household",
        rf"(?:我们?家?里?|家里)(?:有|养了?|养着)(?P<value>[一两二三四五\d][个只条].{{0,5}}{KIN})$",
    ),
    # What their health or circumstances rule out
    constraint(
        "allergy",
        rf"""{_WHO}(?:对|吃|有)?(?P<value>[^不对吃]{{1,20}}?)(?:严重|有点|会|都|也)*
        (?P<no>不再?)?过敏""",
    ),
    constraint(
        "health",
        rf"""{_WHO}(?:有点?|患有|得了|是|坐|正?在|查出了?)?(?:严重的?|[12一二]型)?
        (?P<value>{_CONDITION})""",
    ),
    constraint(
        "habit",
        rf"""{_WHO}(?:能|可以|会)?(?=吃|喝|碰|抽烟|开车|游泳|坐飞机)(?!吃[了过完饭]|喝[了过完])
        (?P<value>.+)""",
        alone="denied",
    ),
    constraint("habit", rf"{_WHO}(?:[吃喝碰]不[了得]|忌口?|戒了?|拒绝)(?P<value>.+)", against=True),
    constraint(
        "only",
        r"""(?:我们|我)只(?:要|想要|需要|用|吃|喝|考虑|接受|买|坐|看|会说|能用|能接受)(?!知道|过|了
        |.*就)
        (?P<value>.+)""",
    ),
    constraint(
        "habit", r"我们?(?:要|考虑|接受|能?用)(?![去再了的])(?P<value>.{2,})", alone="denied"
    ),
    constraint(
        "availability",
        rf"我只(?:有|能在?)(?P<value>{_WHEN})才?(?:有空|有时间|方便|可以)$",
    ),
    constraint(
        "availability", rf"我(?P<value>{_WHEN})都?(?:没有?(?:空|时间)|不方便)$", against=True
    ),
    constraint(
        "budget",
        rf"""(?:我们?)?(?:最多只?能?[花出]|(?:价格|价钱|总价|花费|费用)(?:控制在|别超过))\s?
        (?P<value>{_NUMBER}.*)""",
        sole=True,
    ),
    constraint(
        "deadline",
        rf"""\w{{0,6}}?[要得需]在?(?P<value>{_FIGURE}?)[之以]?前(?:交|完成|上线|\w[完好])""",
        sole=True,
    ),
    constraint("habit", r"我们?(?P<value>车|驾照|护照|电脑|烤箱|信用卡)$", alone="denied"),
    constraint("only", r"只(?:要|看|考虑|接受)(?!你|我|.*就)(?P<value>.{2,12})(?<=的)$"),
    constraint(
        "habit",
        r"我[吃喝](?![完多饱])(?P<value>\w{1,6}?)[会就](?:拉肚子|不舒服|起疹子|失眠)",
        against=True,
    ),
    constraint(
        "budget",
        rf"""(?:我们?(?:每个?月)?只能(?:拿出|花|出)|[超高][过于](?=.+不考虑$))\s?
        (?P<value>{_NUMBER}.*?)(?:的就?不考虑)?$""",
        sole=True,
    ),
    constraint("deadline", rf"(?P<of>{_THING})(?P<value>{_FIGURE})截止$", sole=True),
    # Named values, and changes to them
    preference("", r"我(?P<of>最(?:喜欢|爱)\w?的\w{1,6}?)(?P<no>不)?是(?P<value>.+)", sole=True),
    decision(
        "", rf"把?{_OWNER}(?P<of>{_THING}){_BECAME}\s?(?P<value>{_FIGURE})", sole=True, changed=True
    ),
    constraint(
        "",
        rf"""{_OWNER}(?P<of>{_THING}{_LIMIT})(?P<no>不(?=是))?(?:是|为|有|就|定在|控制在|[:：])?\s?
        (?P<value>{_FIGURE})""",
        sole=True,
    ),
    identity(
        "",
        rf"""我们?家?的?(?P<of>{_THING}{_DETAIL})(?P<no>不)?(?:是|为|叫|[:：]|{_BECAME})\s?
        (?P<value>.+)""",
        sole=True,
    ),
    decision(
        "",
        rf"""{_OWNER}(?P<of>{_THING}(?:{_OCCASION}|\w\w(?=定[在于为])))(?:是|为|定[在于为]|安排在
        |在)\s?
        (?P<value>{_FIGURE}|[a-z].*)""",
        sole=True,
    ),
    decision(
        "", rf"{_OWNER}(?P<of>{_THING})(?:应该)?是\s?(?P<value>{_FIGURE})", sole=True, alone="never"
    ),
    decision(
        "", rf"{_OWNER}(?P<of>{_THING}(?:暗号|代号|口令))[是为叫：:]\s?(?P<value>.+)", sole=True
    ),
    # What they have settled on
    decision(
        "choice",
        rf"""(?:我们|咱们|我)?(?P<of>{_THING})(?:最终|最后|就)?(?:决定|确定(?=[用选])|敲定|商定
        |定下来|说好)了?
        (?:使用|采用|用|选择?|要)?\s?(?P<value>.{{2,}})""",
    ),
    decision(
        "choice",
        rf"""(?:我们|咱们|我)?把?(?P<of>{_THING})(?:改用|换用|(?:从.+?)?(?:迁移到|切换到)
        |(?:换成|改成)了?(?=\s?[a-z]))\s?(?P<value>.+)""",
        changed=True,
    ),
    decision(
        "choice",
        rf"""(?:(?:我们|咱们)的?(?P<of>{_THING})就?(?:用的是|使用|采用|用(?=\s?[a-z]))|(?:\w{{2,6}}
        (?=就用))?就[用选定]
        |结论[是:：])
        \s?(?P<value>.+)""",
    ),
    decision(
        "choice",
        rf"(?!最)(?:我们|咱们|我)?(?P<of>{_THING})(?:最终|最后)(?:选择?|定)了?\s?(?P<value>.{{2,}})",
    ),
    constraint(
        "choice",
        rf"""我们的?(?P<of>{_THING})(?:部署在|是?用?(?=.+(?:写|开发)的$)|用的(?=\s?[a-z]))\s?
        (?P<value>.+?)(?:(?:写|开发)的)?$""",
    ),
    # What they like
    preference(
        "taste", r"我对(?P<value>\w{2,10}?)[很挺]?(?P<no>不|没有?)?[感有]?兴趣的?$", alone="either"
    ),
    preference("taste", r"我的?口味(?:比较|偏|很)?(?P<value>清淡|重|[偏]?[甜辣咸])"),
    preference(
        "preferred", r"我(?:更喜欢|更爱|偏向于?|中意|偏好|偏爱|更?倾向于?|习惯用?)(?P<value>.+)"
    ),
    preference(
        "taste",
        r"我最?(?:喜欢|喜爱|爱(?!人|好)|热爱|的?爱好是|迷(?![路糊惑茫失]))(?!的|上)(?P<value>.+)",
        alone="either",
    ),
    preference(
        "taste",
        r"我最?(?:讨厌|反感|受不了|厌恶|害怕|怕(?=.{1,2}$)|吃腻了?)(?!的)(?P<value>.+)",
        against=True,
    ),
    # What they ask of every answer
    constraint(
        "reply language",
        rf"""你?(?:{_ANSWER}时?)?{_ALWAYS}*请?只?改?(?:用|使用|说)(?P<value>{LANGUAGE})
        (?:[来跟和给]我?)?(?:{_ANSWER}|交流|对话|聊|说|$)""",
        sole=True,
    ),
    constraint(
        "rule",
        rf"""(?P<value>(?![我他她它这那])[\w ]{{0,20}}?(?:(?:千万|绝对|永远|一律|都)(?:不要|别|不能
        |不许)
        |禁止|严禁|(?<![怪舍记恨巴由见])不得(?![不了已])|不(?:要|想|希望)?
        (?=[超高][过于]\s?{_NUMBER})|不能用(?=.{{3}})|不允许|不准(?![确备])|不能(?=超过|出现|使用
        |包含|依赖|[多少高低晚]于))
        .{{2,}}|你?(?:{_ANSWER}[时里中]?)?(?:不要|别|不许)再?(?:给我)?{_ACT}.{{2,}})""",
        against=True,
    ),
    constraint(
        "rule",
        rf"""(?![他她它那]|这(?!个?\w\w必须)|我(?!们))(?P<value>[\w ]{{0,20}}?(?:必须(?![的得啊])
        |务必|一律|只能
        (?=使?用))
        .{{2,}}|你?(?:始终|永远|每次都?要?|一定要|统一){_ACT}.+
        |(?:所有|全部)\w{{1,8}}都要?(?:使?用|写成).+|(?:所有|每次|你的)?的?{_ANSWER}都?(?:要|请|尽量
        |控制在|保持|不超过).+)""",
    ),
    constraint(
        "rule",
        rf"""(?P<value>{_ANSWER}(?:得|再)?(?:简[短洁单]|详细|短|正式)一?[点些]|{_ANSWER}(?:别|不要)太.+
        |\w{{0,4}}(?:注释|变量名|文档|标题)都?用\s?{LANGUAGE}|(?![我你他她它这那])\w{{0,6}}?
        (?:需?要|得)(?:兼容|支持(?=\s?[a-z]|.+\d)).+|(?:酒店|房间|房子|餐厅|场地|民宿)(?:需?要|得)
        (?:[有带离能靠].{{2,}}|.+[点的]))$""",
    ),
    constraint("rule", r"(?:不要|别)(?P<value>\s?emoji|表情|废话|客套话?|列表)$", against=True),
    constraint("rule", r"你?可以(?P<value>.+)", alone="never"),
)
