"""Classes of words, through which the fitted classifier knows words that it was never shown."""

from collections import defaultdict

from moorline.text.terms import fold

_CLASSES = {
    "me": "i i'm i've i'd me my mine myself im ive 我 本人 俺",
    "we": "we we're we've us our ours 我们 咱们 我家 家里",
    "you": "you your you're you've 你 您",
    "pointer": "it it's this that that's these those here 这 那 它",
    "other": """friend friends colleague coworker neighbor neighbour someone somebody guy people he
        she they his her their 朋友 同事 同学 邻居 隔壁 有人 别人 他 她 大家""",
    "kin": """wife husband partner spouse fiance fiancee son daughter kid kids child children baby
        toddler twins newborn mum mom mother dad father parents grandma grandmother grandpa
        grandfather family household girlfriend boyfriend roommate dog cat puppy pet 老婆 老公 妻子
        丈夫 爱人 老伴 媳妇 儿子 女儿 闺女 孩子 小孩 娃 宝宝 妈 爸 母亲 父亲 父母 奶奶 爷爷 外婆
        外公 姥姥 婆婆 公公 老人 家人 室友 猫 狗""",
    "authority": """doctor doc gp physio physiotherapist surgeon dentist vet therapist dietitian
        nutritionist cardiologist dermatologist allergist pediatrician specialist midwife pharmacist
        lawyer solicitor accountant landlord landlady lease contract tenancy hoa council policy
        company employer boss manager client legal compliance security regulations law insurer
        insurance bank visa school university professor supervisor advisor airline building court
        医生 大夫 医嘱 康复师 理疗师 营养师 兽医 律师 房东 物业 合同 协议 租约 公司 单位 老板 领导
        甲方 客户 法务 合规 政策 法规 学校 导师 签证 保险 银行 小区 部门""",
    "ban": """forbid forbids forbidden prohibit prohibits prohibited ban bans banned barred bars
        allow allows allowed permit permits permitted disallowed blocked blocks vetoed restricted
        illegal off-limits no-go deal-breaker dealbreaker non-negotiable refuse refuses 禁止 不许
        不准 不让 不允许 严禁 不得 禁用 忌 拒绝 免谈 底线""",
    "cannot": """can't cannot cant mustn't unable impossible shouldn't won't 不能 没法 无法 不可以
        不了 不得 不行 不敢 不会 不动 不起 不住""",
    "not": """no not don't dont doesn't isn't aren't haven't hasn't without nothing none neither nor
        zero 不 没 别 无""",
    "must": """must need needs require requires required requirement mandatory essential insists
        demands expects mandates compulsory strict strictly rule rules 必须 务必 一定 得 要求 规定
        硬性 规矩 严格 只能""",
    "avoid": """avoid avoids avoiding quit stopped skip exclude steer away off 避免 避开 戒 远离
        少吃 少碰 别碰 不碰 不沾 不吃 不喝 排除 控制""",
    "limit": """only most max maximum minimum least limit limited cap caps capped ceiling tops under
        below within exceed over above stuck locked pinned 只 仅 最多 顶多 至少 上限 以内 以下 超过
        封顶 限 最晚 最迟 之内""",
    "always": """always never ever every whenever anything everything any all usually generally
        permanently daily weekly weekdays years lifelong chronic since 一直 从来 从不 永远 每 一律
        一概 任何 所有 凡是 总是 长期 常年 向来 平时 一向 从小 天生 多年 都 以后""",
    "moment": """today tonight yesterday earlier just morning afternoon tomorrow recently lately ago
        last again currently 今天 今晚 昨 刚 早上 中午 下午 明天 前天 上周 最近 这次 又 这会""",
    "past": """was were had went did didn't got saw used came took bought made attended
        小时候 以前 当年 曾经 那时 时候""",
    "maybe": """maybe might perhaps thinking considering wondering wish hope if would could idea
        heard apparently 可能 也许 考虑 犹豫 纠结 听说 如果 要是 想 觉得 感觉""",
    "ailment": """allergy allergic allergies intolerant intolerance sensitive asthma diabetes
        diabetic celiac coeliac epilepsy arthritis migraine migraines injury injured surgery disease
        condition disorder syndrome diagnosed disability disabled pregnant anxiety depression ptsd
        adhd autistic dyslexic blind deaf colorblind colourblind wheelchair rash hives sick ill
        nauseous reflux cholesterol pressure hernia sciatica vertigo phobia cancer seizures pain
        过敏 不耐 哮喘 糖尿 血压 血糖 血脂 尿酸 痛风 病 症 炎 伤 手术 确诊 残疾 怀孕 孕 色盲 色弱
        轮椅 疹 晕 恐 结石 癌 失眠 发作""",
    "body": """knee knees back hip shoulder wrist ankle neck spine heart kidney kidneys liver lungs
        stomach gut skin eyes eyesight hearing joints thyroid blood 膝 腰 肩 腕 踝 颈 心脏 肾 肝 肺
        胃 肠 皮肤 眼 耳 关节 腿 牙""",
    "drug": """medication medications meds medicine pills prescribed warfarin insulin antibiotics
        ibuprofen aspirin penicillin steroids thinners inhaler 药 服用 胰岛素 头孢 霉素""",
    "diet": """vegan vegetarian pescatarian halal kosher keto gluten gluten-free dairy dairy-free
        lactose nuts nut peanut peanuts shellfish seafood pork beef meat eggs soy sugar salt sodium
        alcohol caffeine sober teetotal 吃素 素食 清真 麸质 乳糖 坚果 花生 海鲜 猪肉 荤 糖 盐 酒
        辣 咖啡因""",
    "money": """budget afford spend cost price dollars euros pounds bucks quid grand income salary
        savings $ £ € 预算 块 元 万 钱 经费 报销 工资 负担""",
    "taste": """prefer prefers preference rather favourite favorite love hate hates dislike dislikes
        detest loathe despise enjoy fan aversion averse keen stand 喜欢 讨厌 偏爱 偏好 爱 宁 反感
        受不了 习惯 烦""",
    "settled": """decided decision settled chose chosen agreed picked opted final official confirmed
        committed approved 决定 敲定 定了 定在 确定 拍板 选定 最终 说好""",
    "answer": """answer answers reply replies response responses explanations suggestions suggest
        recommend mention 回答 回复 答案 推荐 建议""",
    "tech": """python java node linux windows postgres mysql api server servers production codebase
        repo stack database cloud library libraries dependencies version upgrade deploy 服务器 线上
        生产 系统 代码 数据库 版本 升级 依赖 内网 项目 部署""",
    "courtesy": """thanks thank sorry hi hello wow great awesome cool ok okay haha lol sounds glad
        excited 谢 抱歉 你好 哈哈 不错 好的 哇 吧 呀""",
}


def _by_word() -> dict[str, list[str]]:
    found = defaultdict(list)
    for name, members in _CLASSES.items():
        for word in fold(members).split():
            found[word].append(name.upper())
    return dict(found)


CLASSES_OF = _by_word()
