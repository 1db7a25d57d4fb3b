"""Events arranged for a reader: a trace's tree, repeated queries, timelines, and what lies around an error."""
