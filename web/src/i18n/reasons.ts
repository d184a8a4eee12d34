import { usePrefs } from "../state/prefs";

/** The engine explains itself in English phrases, which it joins freely. `{}` is any number. */
const CHINESE: Record<string, string> = {
  "the current message": "当前消息",
  "the system prompt": "系统提示词",
  "given by the caller": "由调用方提供",
  "the newest tool calls and their results": "最新的工具调用及其结果",
  "the current task": "当前任务",
  "a standing fact": "仍然有效的事实",
  "sums up an earlier turn": "早先对话的摘要",
  "corrects an outdated statement in this prompt": "用于更正提示词中已过时的说法",
  "pinned, but the budget cannot hold even an excerpt": "已置顶，但预算连节选也放不下",
  pinned: "已置顶",
  muted: "已屏蔽",
  deleted: "已删除",
  "the whole conversation fits": "整段对话都放得下",
  "in the current topic": "属于当前话题",
  "in the topic returned to": "属于所回到的话题",
  "kept in case the topic did not change": "为防话题并未改变而保留",
  "the last exchange": "上一轮对话",
  "an old tool result, stubbed": "较早的工具结果，已省略",
  ", excerpted to fit": "，已节选",
  ", excerpted": "，已节选",
  "linked directly": "直接关联",
  "linked over {} hops": "经 {} 步连线关联",
  "too long to send whole, so its relevant passages": "全文过长，只发送相关片段",
  "past the linked layer's share; nearer links came first": "超出关联层的份额，更近的连线优先",
  "the question is about this whole document": "问题针对整份文档",
  ": its outline": "：大纲",
  ": evenly spread passages": "：均匀抽取的片段",
  "shares words: ": "含相同的词：",
  "close in meaning": "语义相近",
  "next to a match": "紧邻匹配的消息",
  "said by someone named": "出自问题提到的人",
  "from the time named": "属于问题提到的时间",
  "a stated preference or rule": "是说过的偏好或规则",
  "on the subject at hand": "与眼下的主题有关",
  "loosely related": "略有关联",
  "under the relevance floor": "相关度低于下限",
  "past top_k": "超出 top_k",
  "relevant, but stronger matches took the budget": "相关，但预算已给了更相关的内容",
  "past the task layer's share": "超出任务层的份额",
  "past the facts layer's share": "超出事实层的份额",
  "past the summary layer's share": "超出摘要层的份额",
  "past its layer's share, or the layer is off": "超出所在层的份额，或该层已关闭",
  "not on the path to this point, and no link leads to it": "不在当前路径上，也没有连线指向它",
  "attached to another branch, or more links away than are followed":
    "属于另一个分支，或相隔的连线太多",
  "it has no text to recall, and is not in the window": "没有可召回的文字，也不在窗口内",
  "its text is in the prompt already": "相同的文字已在提示词中",
  "outside the window, and not among the turns most relevant to this message":
    "不在窗口内，与这条消息的相关度也不够高",
  "not linked here, and not among the passages most relevant to this message":
    "未关联到此处，与这条消息的相关度也不够高",
  "This model counts {} tokens for each of ours, so less is sent.":
    "该模型的 token 计数是估算值的 {} 倍，因此少发送了一些内容。",
  "The budget was raised to hold the whole document.": "为容纳整份文档，已提高预算。",
  "The budget was lowered to fit the model's window of {}.":
    "为适应模型 {} 的上下文窗口，已降低预算。",
  "The question is about a whole document; {}% of it is shown.":
    "问题针对整份文档，提示词覆盖了其中的 {}%。",
  "Recall used words alone, because the embedder failed.": "向量模型出错，召回只按字词匹配。",
  "The embedding model is loading; until then recall uses words alone.":
    "向量模型正在加载，在此之前召回只按字词匹配。",
  "No embedding model, so recall uses words alone": "没有向量模型，召回只按字词匹配",
  "Downloading ": "正在下载 ",
  "Converting ": "正在转换 ",
  ", once. Until it is ready, recall uses words alone.":
    "（仅需一次）。完成之前，召回只按字词匹配。",
  "One of the session's knowledge bases does not exist.": "这个会话的某个知识库不存在。",
  "; ": "；",
};

const NUMBER = /(?<=^| )\d[\d,]*(?:\.\d+)?(?= hops| tokens|%|\.$)/;

/** A trace's reason or note in the reader's language. What is not in the table stays in English. */
export function reason(english: string): string {
  if (usePrefs.getState().language === "en") return english.replace(/^./, (c) => c.toUpperCase());
  const [number = ""] = english.match(NUMBER) ?? [];
  return Object.entries(CHINESE)
    .sort(([a], [b]) => b.length - a.length)
    .reduce(
      (text, [from, to]) => text.replaceAll(from.replace("{}", number), to.replace("{}", number)),
      english,
    );
}
