from pairsight.tui.commands import COMMANDS, PANES, bound_to
from pairsight.tui.theme import LOOKS
from tests.tui.driving import opened
from tests.tui.key_reference import DOCS, key_reference


def test_the_key_reference_is_current():
    assert (DOCS / "keys.md").read_text(encoding="utf-8") == key_reference(), "Run make screenshots."


async def test_every_command_has_a_key_and_an_answer_in_each_of_its_panes(sample):
    async with opened(sample) as person:
        for number, pane in enumerate(PANES, 1):
            await person.press(str(number))
            for command in COMMANDS.values():
                if pane in command.panes:
                    assert any(bound_to(key, pane) is command for key in command.keys), (command.name, pane)
                    assert person.app.front.answer_to(command.name), (command.name, pane)


async def test_help_and_palette_offer_the_panes_commands_and_other_keys_say_where_they_work(sample):
    async with opened(sample) as person:
        await person.press("4", "l")
        assert "works in Cases, Case" in person.lines[-1]
        await person.press("?")
        assert person.reads("Sort the list") and not person.reads("Label and move on")
        await person.type("", "escape", *":dark", "enter")
        assert person.app.look is LOOKS["light"]


async def test_no_color_leaves_no_colour_and_still_shows_the_cursor_and_the_diff(sample, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(sample) as person:
        segments = [segment for strip in person.app.screen._compositor.render_strips() for segment in strip]
    colours = {colour for each in segments for colour in (each.style.color, each.style.bgcolor) if colour}
    assert all(colour.is_default for colour in colours)
    assert any(each.style.reverse and "e-bike-03" in each.text for each in segments)
    assert any(each.style.underline and "slowly" in each.text for each in segments)
