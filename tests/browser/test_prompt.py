"""Seeing and steering what is sent."""

from playwright.sync_api import expect

from tests.browser.canvas import talk

QUESTION = "What is the gate code of the marina?"


def two_topics(chat):
    """An old topic that holds the gate code, and a current one about bread."""
    nodes = talk(chat, "The marina gate code is kestrel.", "Noted: the gate code is kestrel.")
    nodes += talk(chat, "Parking is behind the chandlery.", "Good to know where to park.")
    chat.edit(nodes[0].id, title="Marina")
    chat.new_topic()
    talk(chat, "How long should sourdough bread prove?", "Prove sourdough bread overnight.")
    return nodes


def test_typing_lights_the_nodes_that_will_be_sent(canvas, chat):
    two_topics(chat)
    canvas.open(chat)
    canvas.composer.fill(QUESTION)
    expect(canvas.card("The marina gate code")).to_have_attribute("data-layer", "recall")
    expect(canvas.card("overnight")).to_have_attribute("data-layer", "window")
    expect(canvas.page.locator(".legend")).to_contain_text("Recall")
    sent = {item.node for item in chat.context(QUESTION).trace.items if item.included}
    assert canvas.lit() == sent & {node.id for node in chat.nodes()}


def test_the_inspector_shows_the_request_that_the_upstream_receives(canvas, chat, engine, upstream):
    two_topics(chat)
    note = chat.add("note", "High tide is at noon.")
    engine.wait()
    canvas.open(chat)
    canvas.card("High tide").click()
    canvas.button("Attach").click()
    canvas.page.get_by_role("slider", name="Budget").fill("6")
    canvas.composer.fill(QUESTION)
    canvas.tab("Prompt").click()
    canvas.tab("Request").click()
    expect(canvas.page.get_by_role("list", name="Request")).to_contain_text(QUESTION)
    shown = canvas.request()
    assert note.content in shown[-1]["content"]

    canvas.composer.press("Enter")
    expect(canvas.message("scripted reply")).to_be_visible()
    assert upstream.requests[-1].messages == shown

    chat.mute(note.id)  # The past prompt is a record, not a fresh assembly.
    canvas.message("scripted reply").get_by_role("button", name="Its prompt").click()
    canvas.tab("Request").click()
    expect(canvas.page.get_by_role("list", name="Request")).to_contain_text(QUESTION)
    assert canvas.request() == shown


def test_any_node_says_why_and_can_be_pinned_or_muted(canvas, chat, upstream):
    nodes = two_topics(chat)
    head = chat.path()[-1]
    chat.add("user", "A question on another branch", parent=nodes[1].id)
    chat.add("user", "And rye?", parent=head.id)
    chat.add("assistant", "Rye proves faster.")
    canvas.open(chat)
    canvas.composer.fill("Is sourdough sour?")
    canvas.card("another branch").click()
    expect(canvas.selection).to_contain_text("Not sentNot on the path")

    canvas.card("chandlery").click()
    canvas.selection.get_by_role("button", name="Pin").click()
    expect(canvas.selection).to_contain_text("Sent: Pinned")
    canvas.card("overnight").click()
    canvas.selection.get_by_role("button", name="Mute").click()
    expect(canvas.selection).to_contain_text("Not sentMuted")

    canvas.composer.press("Enter")
    expect(canvas.message("scripted reply")).to_be_visible()
    sent = str(upstream.requests[-1].messages)
    assert "chandlery" in sent
    assert "overnight" not in sent


def test_a_muted_message_leaves_a_request_that_a_strict_server_takes(canvas, chat, upstream):
    talk(chat, "Alpha", "Bravo", "Charlie", "Delta")
    canvas.open(chat)
    with canvas.saving():
        canvas.message("Bravo").get_by_role("button", name="Mute").click()
    canvas.send("Echo")
    expect(canvas.message("scripted reply")).to_be_visible()
    assert "Bravo" not in str(upstream.requests[-1].messages)
    assert not upstream.requests[-1].problems


def test_a_smaller_budget_shows_what_would_drop(canvas, chat):
    talk(chat, *(f"Turn {number}: " + "rope and sail " * 10 for number in range(8)))
    canvas.open(chat)
    expect(canvas.card("Turn 0")).to_have_attribute("data-layer", "window")
    canvas.page.get_by_role("slider", name="Budget").fill("1")
    expect(canvas.card("Turn 0")).to_contain_text("Dropped")
    expect(canvas.page.locator(".totals")).to_contain_text("would drop")
    canvas.button("Use the usual budget").click()
    expect(canvas.card("Turn 0")).to_have_attribute("data-layer", "window")


def test_a_shift_offers_a_way_back_or_a_new_topic_and_never_blocks(canvas, chat):
    nodes = two_topics(chat)
    canvas.open(chat)
    canvas.composer.fill("Back to the marina gate code: does it change?")
    canvas.button("Go back to “Marina”").click()
    canvas.composer.press("Enter")
    expect(canvas.message("scripted reply")).to_be_visible()
    assert chat.path()[-2].shift.topic == nodes[0].id
    assert canvas.box("does it change")["x"] == canvas.box("chandlery")["x"]

    canvas.composer.fill("On another subject, who wrote the opera Carmen?")
    expect(canvas.button("Start a new topic")).to_be_visible()
    canvas.composer.press("Enter")
    expect(canvas.message("scripted reply")).to_have_count(2)


def test_memory_shows_history_leads_to_its_source_and_can_be_corrected(canvas, chat, engine):
    talk(chat, "My budget is 3000 euros.", "Fine.", "Actually, my budget is 2400 euros now.", "OK.")
    engine.wait()
    canvas.open(chat)
    canvas.tab("Memory").click()
    fact = canvas.page.get_by_role("region", name="Facts").get_by_role("article")
    expect(fact.get_by_role("list", name="Earlier values")).to_contain_text("3000")
    fact.get_by_role("button", name="Source").last.click()
    expect(canvas.page.locator(".selected .card")).to_contain_text("2400")

    fact.get_by_role("button", name="Edit").click()
    canvas.answer("Text", "My budget is 2500 euros")
    expect(fact.locator("> p")).to_have_text("My budget is 2500 euros")
    canvas.button("Set the task").click()
    canvas.answer("Text", "Plan the trip")
    expect(canvas.page.get_by_role("region", name="Task")).to_contain_text("Plan the trip")
    assert [fact.text for fact in chat.memory.facts()] == ["My budget is 2500 euros"]
    assert chat.memory.task.text == "Plan the trip"


def test_changes_to_memory_are_undone_and_redone(canvas, chat, engine):
    talk(chat, "My budget is 3000 euros.", "Fine.")
    engine.wait()
    [original] = chat.memory.facts()
    canvas.open(chat)
    canvas.tab("Memory").click()
    fact = canvas.page.locator(".memory[data-status=active] > p")
    canvas.page.locator(".memory").get_by_role("button", name="Edit").click()
    canvas.answer("Text", "My budget is 2500 euros")
    expect(fact).to_contain_text("2500")
    canvas.button("Reject").click()
    expect(fact).to_contain_text("3000")
    canvas.button("Set the task").click()
    canvas.answer("Text", "Plan the trip")

    states = [[original.text], ["My budget is 2500 euros"], [original.text]]
    states.append(["Plan the trip", original.text])
    for button, state in [
        *(("Undo", state) for state in states[2::-1]),
        *(("Redo", state) for state in states[1:]),
        *(("Undo", state) for state in states[2::-1]),
    ]:
        canvas.button(button).click()
        expect(fact).to_have_text(state)
    assert [memory.id for memory in chat.memory.facts(history=True)] == [original.id]
