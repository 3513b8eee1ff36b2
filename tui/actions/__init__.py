"""What the commands of an open review do: ask, then call the review in the background."""
