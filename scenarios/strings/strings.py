"""Text survives arguments, storage, results, events and failure names, whatever it holds."""

from typing import Final, Literal

from proofforge import Contract, Event, String, emit, entry, u8, view

Text = String[Literal[70]]
Short = String[Literal[4]]

AWKWARD: Final = 'a "quote", a \\ and a\ttab; */ ${x} <b>é€😀'


class Noted(Event):
    previous: Text
    serial: u8
    text: Text


class Strings(Contract):
    text: Text
    serial: u8

    @entry
    def note(self, text: Text) -> Text:
        self.serial += 1
        emit(Noted(self.text, self.serial, text))
        self.text = text
        return self.text

    @view
    def holds(self, text: Text) -> bool:
        return self.text == text

    @view
    def differs(self, text: Text, short: Short) -> bool:
        return text != short

    @view
    def constant(self, awkward: bool) -> Text:
        if awkward:
            return AWKWARD
        return ""

    @view
    def is_awkward(self, text: Text) -> bool:
        return text == AWKWARD

    @view
    def refuse(self, reason: u8) -> None:
        assert reason != 0, "Not enough funds: try again later."
        assert reason != 1, 'say "no" \\ never'
        assert reason != 2, "línea\nnueva\t✓ 😀"
        assert reason != 3, "</script> & ${x} {0} %s */"
        assert reason != 4, (
            "a name that is far too long for one thirty-two byte word, and even for two of them"
        )
        assert reason != 5, "too_low"
        assert reason != 6, "TooLow"
        assert reason != 7, "too low"
        assert reason != 8, "404"
        assert reason != 9, " padded "
