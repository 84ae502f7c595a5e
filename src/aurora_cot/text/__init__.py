"""What code can tell exactly about a text: its sentences, words, numbers, dates and sums."""
