"""Only a name: some of RIOT's decks import it and never use it. See `riot.EOS` and `tumult.eos`."""
