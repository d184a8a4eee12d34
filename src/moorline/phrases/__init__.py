"""What Moorline tells people: English text with a code and arguments, to translate or match by."""
