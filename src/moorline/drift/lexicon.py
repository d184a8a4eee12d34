"""English and Chinese phrases that steer a conversation without naming its subject.

A list says what a phrase does, not what follows from it: the fitted weights decide that.
Phrases are separated by white space, and the words of one phrase by underscores.
"""

PHRASES = {
    # Pointing at something already said
    "pronoun": "it its they them their 它 它们 他们 她们 其 他家 它家",
    "person": "he him his she her 他 她",
    "pointer": """
        that this these those there above former latter the_same same both either ones that_one
        this_one which_one the_first the_second the_third the_last the_other the_rest such
        这 那个 那些 那里 那儿 那边 那家 那样 那种 那笔 那部 那首 那张 那位 那件 那条 那段 这个
        这些 这里 这儿 这边 这家 这样 这种 这么 该 此 上面 上述 以上 前者 后者 两者 其中 里面 当地
        当时 这笔 第一 第二 第三 哪个 哪种 哪一
    """,
    "definite": "the",
    "indefinite": "a an some any 一个 一家 一些 一部 一首 一份 一篇 一张 一款 一位 几个 几部 个 家",
    # Carrying on
    "link": """
        and but so then or also too plus because though what_about how_about what_if in_that_case
        as_well actually wait now
        那 那么 那就 但 但是 可是 不过 而且 所以 因为 如果 要是 万一 也 还 就 等等
    """,
    "again": """
        still again instead else more another other others alternative alternatives anymore
        continue go_on keep_going next further something_else something_different
        继续 接着 还是 还有 还能 又 仍然 依然 别的 其他 其它 更 重新 换一个 下一步 然后呢
    """,
    "sequel": "after afterwards later finally 然后 之后 接下来 最后 再 另外 完 后 结束",
    "edit": """
        shorter longer shorten simpler simplify clearer concise brief briefly elaborate expand
        detail details detailed specific example examples rewrite rephrase reword redo retry revise
        translate summarize summarise summary tl_dr tldr table bullet bullets points format json
        markdown tone formal casual friendlier polite version versions paragraph sentence words
        step steps add remove delete include exclude mention replace change fix use make_it put_it
        turn_it double_check sort_them export diagram chart checklist clarify source sources pros
        cons answer
        详细 具体 展开 简单 简短 简洁 精简 通俗 一点 一些 短 太长 举例 例子 举个例子 重写 改 改成
        换成 修改 加上 补充 去掉 删掉 删除 翻译 总结 概括 整理 表格 分点 格式 语气 正式 版本 步骤
        润色 优化 检查 一遍 一句话 排序 导出 字数 优缺点 依据 回答
    """,
    "language": """
        in_english in_french in_spanish in_german in_chinese in_japanese
        英文 英语 中文 日语
    """,
    "trouble": """
        error errors exception traceback failed fails failure warning undefined denied refused
        wrong incorrect mistake not_found not_work not_working doesn_t_work didn_t_work confused
        don_t_understand
        报错 错误 出错 失败 异常 不行 不对 错了 没用 不懂 没看懂 没明白 没听懂
    """,
    # Reacting
    "assent": """
        ok okay yes yeah yep yup sure right alright fine got_it i_see makes_sense sounds agreed
        exactly indeed true i_do i_am me_too
        好 好的 好吧 行 可以 嗯 恩 是的 是啊 是呀 对 对啊 对呀 对的 没错 明白 收到 当然 确实 知道了
        原来如此 有啊 哦
    """,
    "dissent": """
        no nope not never don_t didn_t haven_t can_t sorry unfortunately
        不 没 没有 不是 不用 抱歉 对不起 不知道 不清楚
    """,
    "feeling": """
        wow oh ah hmm lol haha cool nice great good awesome perfect amazing interesting helpful
        wonderful excellent really
        哈哈 哇 啊 呀 不错 太好了 太棒了 厉害 真 真的 挺 很 太
    """,
    "thanks": "thanks thank_you thx appreciate cheers 谢谢 感谢 多谢 谢了 辛苦 谢",
    "farewell": """
        bye goodbye you_re_welcome my_pleasure anything_else good_luck
        再见 拜拜 不客气 不用客气 客气 不用谢 不谢 祝 愉快 没关系 应该的
    """,
    # Opening something
    "greeting": "hi hello hey good_morning how_are_you 你好 您好 嗨 哈喽 在吗 请问",
    "aside": """
        by_the_way btw anyway speaking_of quick_question one_more_thing
        对了 顺便 话说 说到 说起
    """,
    "switch": """
        unrelated new_topic new_question different_topic different_question another_topic off_topic
        random_question separate_question change_the_subject changing_the_subject change_of_topic
        change_topic change_the_topic switch_topics switching_topics switching_gears
        on_another_note on_a_different_note now_something_else moving_on
        换个话题 换一个话题 换话题 新话题 另一个话题 换个问题 另一个问题 新问题 问个别的 说点别的
        聊点别的 题外话 不相关 不说这个 不聊这个 另一件事
    """,
    "return": """
        back_to go_back_to going_back_to returning_to return_to back_on
        回到 说回 回头说 言归正传
    """,
    "memory": """
        mentioned did_i did_we have_i had_i i_said i_told you_said you_told last_time remember
        remind_me ago i_had was_my were_my did_my did_it_take earlier
        来着 上次 上回 说过 提到 提过 记得 以前 刚才 之前 前面说 先前
    """,
    "want": """
        i_want i_need i_d_like i_would_like looking_for i_m_planning i_m_trying i_m_thinking
        thinking_of thinking_about i_ve_been wondering
        想 我想 我要 打算 准备 需要 希望 计划
    """,
    "request": """
        help help_me recommend suggest find write explain tell_me give_me show_me teach_me can_you
        could_you please
        帮 帮我 给我 请 麻烦 推荐 找 查 写 介绍 解释 讲 告诉
    """,
    "know": """
        do_you_know have_you have_you_ever heard_of do_you_like do_you_have favorite favourite
        知道 了解 听说 听说过 听过 看过 去过 熟悉 喜欢
    """,
    "ask": """
        what who where when which how what_s how_do_i how_to
        什么 啥 谁 哪 哪里 哪儿 哪些 怎么 怎样 怎么样 如何 什么是 是什么
    """,
    "amount": "how_much how_many how_long how_often 多少 多久 多长 多大 几",
    "why": "why how_come how_so 为什么 为啥 为何",
    "whether": "do_you are_you did_you is_it is_there are_there should_i can_i 吗 么 是否 有没有",
    "elliptic": "呢 吧",
    "me": "i my me we our 我 我们 咱",
    "you": "you your 你 您",
    # Too common to say what a text is about
    "vague": """
        m re ve ll d t get got give go make want need know think like mean meant say said see tell
        try take look work works worked thing things way ways lot bit little one two three few
        question questions idea ideas tips advice option options kind sort new best better well
        maybe probably today sense understand assist happy glad this_year this_month this_week
        this_weekend this_morning without similar supposed
        这个月 这周 这几天 这两天 怎么办 怎么回事 要不要 一直 总是 发生 一共 带来 提供 问题 事 事情
        东西 办法 方法 意思 时候 感觉 一下 点 用 做 看 问 弄 搞 办 成 多 能不能 帮助 现在
    """,
}
