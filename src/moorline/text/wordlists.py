"""Words that say nothing of a text's subject, and English forms that a stemmer cannot undo."""

_ENGLISH = """
a about above after again against all also am an and another any anything are as at be because
been before being below between both but by can cannot could did do does doing done down during
each either else even ever every few for from further had has have having he hello her here hers
herself hey hi him himself his how however i if in into is it its itself just let me might more
most much must my myself no nor not now of off oh ok okay on once only onto or other our ours
ourselves out over own please quite rather really s same shall she should so some something such
t than thank thanks that the their theirs them themselves then there these they this those though
through to too under until up upon us very was we were what when where whether which while who
whom whose why will with within would wow yeah yes yet you your yours yourself yourselves
"""

_CHINESE = """
的 地 得 了 着 过 吗 呢 吧 啊 呀 哦 嗯 哈 啦 嘛 么 呗 哎 噢 哈哈 来着 的话
我 你 您 他 她 它 咱 我们 你们 他们 她们 它们 咱们 自己
这 那 哪 这个 那个 哪个 这些 那些 哪些 这里 那里 哪里 这儿 那儿 哪儿 这样 那样 这么 那么
这种 那种 这家 那家 哪家 这是 那是
什么 啥 谁 怎么 怎样 怎么样 如何 为什么 多少 是否 是不是 有没有 能不能
是 在 有 和 与 及 或 跟 把 被 给 对 从 向 为 于 以 之 其 而 且 但 就 都 也 还 又 再 才 很 太 挺
更 最 不 没 没有 不是 会 能 要 想 可 可以 应该 请 请问 帮 帮忙 让 去 来 说 个 些 好
一个 一下 一些 一家 一点
或者 还是 以及 而且 并且 但是 可是 不过 然后 因为 所以 如果 虽然 就是 还有 已经 非常 比较 其实 关于
你好 您好 谢谢 好的 是的 知道 告诉 觉得 之前
"""

STOP_WORDS = frozenset((_ENGLISH + _CHINESE).split())

_IRREGULAR = """
eat:ate,eaten become:became begin:began,begun break:broke,broken bring:brought build:built
buy:bought catch:caught child:children choose:chose,chosen come:came draw:drew,drawn
drink:drank,drunk drive:drove,driven fall:fell,fallen feed:fed feel:felt fight:fought find:found
fly:flew,flown foot:feet forget:forgot,forgotten get:got,gotten give:gave,given go:went,gone,goes
grow:grew,grown hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lend:lent
lose:lost make:made man:men mean:meant meet:met mouse:mice pay:paid ride:rode,ridden run:ran
say:said see:saw,seen sell:sold send:sent sing:sang,sung sit:sat sleep:slept speak:spoke,spoken
spend:spent stand:stood steal:stole,stolen swim:swam,swum take:took,taken teach:taught tell:told
think:thought throw:threw,thrown tooth:teeth understand:understood wake:woke,woken wear:wore,worn
win:won woman:women write:wrote,written
"""

IRREGULAR_FORMS = {
    form: base
    for base, _, forms in (family.partition(":") for family in _IRREGULAR.split())
    for form in forms.split(",")
}
