from itertools import pairwise

import pytest

from moorline import InvalidInputError, Policy
from moorline.assemble.render import fenced
from moorline.text.tidy import tidy
from tests.prompts import sent, small_talk, text
from tests.upstream import call, problems

FOLLOW_UP = "And why is that?"
ELSEWHERE = "By the way, what is the exchange rate between the euro and the yen?"


def ids(nodes):
    return [node.id for node in nodes]


def test_a_path_that_fits_is_sent_as_it_is_even_across_a_shift(chat):
    history = [{"role": "system", "content": "Be brief."}, *small_talk(12)]
    chat.extend(history)
    context = chat.context(ELSEWHERE)
    assert context.messages == [*history, {"role": "user", "content": ELSEWHERE}]
    assert context.intact and context.drift.shifted


def test_a_follow_up_has_the_last_three_exchanges(engine, chat):
    nodes = chat.extend(small_talk(41))
    engine.wait()
    assert sent(chat.context(FOLLOW_UP, budget=600), "window")[-6:] == ids(nodes[-6:])


def test_a_new_topic_leaves_the_old_out_and_a_return_brings_it_back(chat):
    bread = chat.extend(small_talk(3))
    chat.new_topic()
    assert sent(chat.context("Hello again")) == []
    gears = chat.extend(small_talk(3, start=8))
    assert sent(chat.context(FOLLOW_UP), "window") == ids(gears)
    chat.new_topic(back_to=bread[0].id)
    context = chat.context(FOLLOW_UP)
    assert sent(context, "window") == ids(bread) and context.drift.verdict == "back"
    assert [topic.id for topic in chat.topics()] == [bread[0].id, gears[0].id]


def test_a_policy_can_evict_on_every_shift(chat):
    chat.extend(small_talk(4))
    assert sent(chat.context(ELSEWHERE, policy={"evict": "on_shift"}), "window") == []


def test_an_old_turn_is_recalled_with_its_speaker_and_date(chat):
    chat.add("user", "The spare key is under the blue flowerpot.", name="Mei", at="2024-05-06")
    chat.extend(small_talk(60))
    last = chat.context("Where is the spare key?", budget=400).messages[-1]["content"]
    assert "[2024-05-06]\nMei: The spare key is under the blue flowerpot." in last
    assert last.endswith(":\nWhere is the spare key?")


def test_an_outdated_statement_never_comes_without_its_correction(engine, chat):
    chat.add("user", "I live in Hangzhou.")
    chat.add("assistant", "Noted: Hangzhou it is.")
    chat.extend(small_talk(10))
    chat.add("user", "I moved to Chengdu.")
    chat.extend(small_talk(40, 10))
    engine.wait()
    prompt = text(chat.context("What is Hangzhou like?", budget=400, policy="retrieval"))
    assert "(since changed): I live in Hangzhou." in prompt and "Chengdu" in prompt
    assert "(since changed): Noted" in prompt


def test_an_oversized_pin_is_excerpted_and_a_small_one_kept_whole(chat):
    small = chat.add("note", "Always answer in French.", state="pinned")
    large = chat.add("note", "A long rule. " * 2000, state="pinned")
    context = chat.context("Hi", budget=400)
    assert context.trace.explain(small.id).spans is None and "French" in text(context)
    assert "excerpted" in context.trace.explain(large.id).why and "omitted" in text(context)


def test_a_huge_last_exchange_stays_as_an_excerpt(chat):
    chat.add("user", "Write about sourdough bread.")
    chat.add("assistant", f"It opens so. {'Bread rises. ' * 3000}It closes so.")
    answer = chat.context(FOLLOW_UP, budget=500).messages[1]["content"]
    assert answer.startswith("It opens so.") and answer.endswith("It closes so.")


def test_old_tool_results_are_stubbed_before_turns_go(chat):
    question = chat.add("user", "Audit the files.")
    for number in range(6):
        thinking = {"thinking_blocks": [{"signature": "s"}], "reasoning_content": "next file"}
        chat.add("assistant", None, tool_calls=[call("read", id="same")], **thinking)
        chat.add("tool", f"file {number}: {'data ' * 300}", tool_call_id="same")
    context = chat.context(budget=1000)
    results = [message["content"] for message in context.messages if message["role"] == "tool"]
    assert problems(context.messages) == [] and question.id in sent(context)
    assert len(results) == 6 and "omitted" in results[0] and "file 4" in results[4]
    assert "signature" not in str(context.messages) and "next file" in str(context.messages)


def test_between_cuts_each_request_repeats_the_last(open_engine, upstream):
    engine = open_engine(upstream=upstream.url, model="mock")
    chat, cuts = engine.session("chat"), []
    chat.extend(
        [{"role": "user", "content": "I never eat peanuts."}, *small_talk(40, each=100)[1:]]
    )
    for question in small_talk(40, 40, each=100)[::2]:
        cuts.append(chat.ask(question["content"], budget=1200, system="Be brief.").context.cut)
        engine.wait()
    requests = [request.messages for request in upstream.requests]
    assert 2 <= len(set(cuts)) <= 8
    for (cut, before), (next_cut, after) in pairwise(zip(cuts, requests, strict=True)):
        assert cut != next_cut or after[: len(before) - 1] == before[:-1]


def test_layers_give_way_from_recall_upwards(open_engine):
    chat = open_engine(tokenizer=lambda text: len(text.split())).session("chat")
    chat.extend(small_talk(60, each=100))
    chat.add("note", "Keep it short.", state="pinned")
    note = chat.add("note", "Rye needs more water.")

    def layers(budget):
        context = chat.context("Why is that so for the oven?", links=[note.id], budget=budget)
        return context.trace.layers.keys() - {"fixed", "framing"}

    assert layers(1500) == {"pins", "linked", "window", "recall"}
    tight = [layers(budget) for budget in range(70)]
    assert not tight[0] and {"pins"} in tight
    assert all("pins" in each for each in tight if each)


def test_the_reminder_stands_beside_the_question(chat):
    context = chat.context("Hi", system="Answer in French.", policy=Policy(reminder=True))
    assert context.messages[-1]["content"].startswith("Reminder: Answer in French.")


@pytest.mark.parametrize("quoted", ["```", "~~~", "````\n~~~~~", "`" * 50])
def test_quoted_text_cannot_close_its_fence(quoted):
    fence = fenced(quoted).split("\n")[0]
    assert fence not in quoted


def test_prose_is_tidied_and_code_is_not():
    code = "```\nx = 1   \n\n\n\ny = 2\n```"
    assert tidy(f"One.  \n\n\n\n|  a  |  b |\n{code}") == f"One.\n\n| a | b |\n{code}"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"layers": {"recal": False}}, "unknown layer 'recal'"),
        ({"layers": {"recall": {"min": 0.9, "max": 0.1}}}, "min <= max"),
        ({"topk": 1}, "no setting 'topk'"),
        ({"preset": "fancy"}, "unknown policy 'fancy'"),
        ({"link_depth": 9}, "link_depth"),
    ],
)
def test_a_bad_policy_names_its_fault(table, cause):
    with pytest.raises(InvalidInputError, match=cause):
        Policy.of(table)


def test_a_long_last_answer_stays_whole_while_the_budget_holds_it(chat):
    chat.extend(small_talk(40))
    chat.add("user", "Write about sourdough bread.")
    answer = chat.add("assistant", "Bread rises. " * 250)
    context = chat.context("Make it shorter.", budget=1000)
    assert answer.id in sent(context, "window") and "omitted" not in text(context)


def test_a_message_names_its_topic_and_a_follow_up_leans_on_that(chat):
    bread = chat.extend(small_talk(3))
    chat.new_topic()
    assert chat.context("Go on").trace.rewrite == ""
    chat.extend(small_talk(3, start=8))
    chat.new_topic(back_to=bread[3].id)
    context = chat.context("Go on")
    assert sent(context, "window") == ids(bread) and "sourdough" in context.trace.rewrite


def test_a_new_topic_ends_an_inferred_task_at_once_but_not_the_callers(engine, chat):
    chat.add("user", "Help me write a sales report.")
    engine.wait()
    chat.new_topic()
    trace = chat.context("Which pasta is best?").trace
    assert "task" not in trace.layers and "topic" in trace.explain(chat.memory.task.id).why
    chat.add("user", "Which pasta is best?")
    assert "task" not in chat.context("Why?").trace.layers
    chat.memory.set_task("Cook dinner")
    chat.new_topic()
    assert "Cook dinner" in text(chat.context("And wine?"))


def test_a_corrected_task_is_sent_though_its_source_is_in_the_window(engine, chat):
    chat.add("user", "Help me plan a trip to Japan.")
    engine.wait()
    chat.memory.correct(chat.memory.task.id, "Plan a trip to Korea")
    assert "Korea" in chat.context("Where first?").messages[0]["content"]


def test_many_old_links_do_not_crowd_out_the_newest(chat):
    old = [chat.add("note", f"Note {number}. " + "Old lore. " * 40).id for number in range(30)]
    chat.add("user", "Read these.", links=old)
    chat.add("assistant", "Done.")
    new = chat.add("code", "total = price * count\n" * 80)
    trace = chat.context("Review this.", links=[new.id], budget=2000).trace
    assert trace.explain(new.id).spans is None and trace.explain(old[0]).included


def test_a_quoted_message_says_that_its_image_is_left_out(chat):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    chat.add("user", [{"type": "text", "text": "My cat."}, image], state="pinned")
    chat.extend(small_talk(30))
    assert "My cat.\n[an image or file, not shown]" in text(chat.context("Hi", budget=400))


def test_merged_messages_of_one_speaker_are_accounted_for(chat):
    chat.extend({"role": "user", "name": "mei", "content": f"line {n}"} for n in range(30))
    context = chat.context()
    assert min(context.trace.layers.values()) > 0 and len(context.messages) == 1


def test_a_plain_replys_reasoning_is_stored_but_costs_no_budget(chat):
    chat.add("user", "Is 91 prime?")
    reply = chat.add("assistant", "No.", reasoning_content="Let me think. " * 2000)
    context = chat.context(FOLLOW_UP, budget=100)
    assert context.messages[1] == {"role": "assistant", "content": "No.", "reasoning_content": ""}
    assert chat.node(reply.id).message["reasoning_content"]


def test_material_on_a_message_does_not_pull_that_message_back_in(chat):
    first, *_ = chat.extend(small_talk(40))
    note = chat.add("note", "Rye needs more water.", parent=first.id)
    assert sent(chat.context(FOLLOW_UP, budget=600), "linked") == [note.id]


def test_a_heading_is_never_a_passage_of_its_own(chat):
    document = chat.add(
        "doc", "\n\n".join(f"## Part {n}\n\n{'Long text here. ' * 90}" for n in "12")
    )
    texts = [document.content[passage.start : passage.end] for passage in document.passages]
    assert len(texts) > 2 and all("Long text" in text for text in texts)


def test_a_fact_within_a_wider_one_is_said_once(engine, chat):
    chat.add("user", "Good morning. I'm allergic to sesame, so never suggest anything that has it.")
    chat.extend([{"role": "assistant", "content": "Noted."}, *small_talk(30)])
    engine.wait()
    assert len(chat.memory.facts()) == 2
    context = chat.context(FOLLOW_UP, budget=600)
    assert context.messages[0]["content"].count("to sesame") == 1
    narrow = min(chat.memory.facts(), key=lambda fact: len(fact.text))
    assert "in the prompt" in context.trace.explain(narrow.id).why
