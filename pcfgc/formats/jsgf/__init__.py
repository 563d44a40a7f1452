"""The JSpeech Grammar Format."""
