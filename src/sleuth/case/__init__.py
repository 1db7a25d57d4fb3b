"""Cases: the journal, plans, verdicts and the ladder."""
