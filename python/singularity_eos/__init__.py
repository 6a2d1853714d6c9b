"""Only a name: some of RIOT's decks import this and never use it. See `riot.EOS` and `tumult.eos`."""
